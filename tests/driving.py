"""Driving the app with Textual's pilot, and reading its screen as a user would."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.screen import ModalScreen

from retrievegpt.tui.app import RetrieveGPT

SMALL, LARGE = (80, 24), (160, 48)
PATIENCE_SECONDS = 60


@asynccontextmanager
async def running(size=LARGE, collection=None, session=None, settled=True):
    app = RetrieveGPT(collection, session)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        if settled:
            await until(pilot, lambda: app.screen.flow)
            await settle(pilot)
        yield pilot


def screen_text(app):
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    for _ in range(PATIENCE_SECONDS * 50):
        await pilot.pause(0)
        if condition():
            return
        await asyncio.sleep(0.02)
    raise AssertionError(f"Gave up waiting, with the screen at:\n{screen_text(pilot.app)}")


async def see(pilot, text):
    await until(pilot, lambda: text in screen_text(pilot.app))


async def settle(pilot):
    """Until no job is left, or one is waiting on a dialog, and the screen has stopped changing."""
    app, seen = pilot.app, []

    def still():
        idle = not len(app.workers) or isinstance(app.screen, ModalScreen)
        seen.append(screen_text(app) if idle else None)
        return idle and seen[-3:] == seen[-1:] * 3

    await until(pilot, still)


async def press(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)


async def paste(pilot, text):
    """Much quicker than pressing each key."""
    pilot.app.post_message(events.Paste(text))
    await settle(pilot)


def notifications(app):
    return [notification.message for notification in app._notifications]
