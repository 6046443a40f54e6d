"""Takes the README's picture, with the Chromium that is on PATH.

.venv/bin/python -m scripts.take_screenshot
"""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import pulse_rules

if __name__ == "__main__":
    os.chdir(Path(__file__).parent.parent)
    report = pulse_rules.check("examples/triage.pulse.json", explain=True, illustrate=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 1400})
        page.set_content(pulse_rules.render(report, "html"))
        page.locator(".subject").screenshot(path="docs/counterexample.png")
