"""Write the README's screenshot: the real app, on the demo, in a library made for it.

python -m bench.screenshot [docs/screenshot.svg]
"""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from retrievegpt.data import demo
from retrievegpt.engine import Library
from retrievegpt.tui.app import RetrieveGPT

SIZE = (140, 40)
FONTS = "Fira Code, DejaVu Sans Mono, Menlo, Consolas, monospace"


async def screenshot():
    app = RetrieveGPT(demo.NAME)
    async with app.run_test(size=SIZE) as pilot:
        app.screen.box.cursor_blink = False
        await pilot.press(*demo.EXAMPLE_QUERIES[0], "enter")
        while len(app.workers):
            await pilot.pause(0.2)
        await pilot.pause(0.2)
        return app.export_screenshot(title="retrievegpt")


def self_contained(svg):
    """Without Rich's links to a font host, and with its spaces kept by any viewer."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", FONTS)
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main():
    path = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/screenshot.svg")
    with tempfile.TemporaryDirectory() as home:
        os.environ["RETRIEVEGPT_HOME"] = home
        os.environ.pop("NO_COLOR", None)
        Library().collection(demo.NAME).weigh()
        path.write_text(self_contained(asyncio.run(screenshot())), "utf-8")
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
