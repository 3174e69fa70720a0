import click


@click.command()
def weigh() -> None: ...


train = refit = weigh
