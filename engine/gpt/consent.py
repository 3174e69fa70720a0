"""The user's agreement to send messages to a host, asked once for each host."""

from retrievegpt.data.store.database import Store
from retrievegpt.data.store.exchanges import allow_host, is_host_allowed
from retrievegpt.engine.gpt.settings import GptSettings


def has_consent(store: Store, settings: GptSettings) -> bool:
    return is_host_allowed(store, settings.host)


def give_consent(store: Store, settings: GptSettings) -> None:
    allow_host(store, settings.host)


def consent_notice(settings: GptSettings) -> str:
    """What the user is agreeing to."""
    exposed = settings.base_url.lower().startswith("http:") and not settings.is_local
    return (
        f"Your question and the candidate messages will be sent to {settings.host}"
        f"{', unencrypted,' if exposed else ''} for {settings.model} to score. Authors are left "
        "out; phone numbers, e-mail addresses and members' names become placeholders."
    )
