"""Make the README's picture: `python -m scripts.screenshot`."""

from benchmarks.harness import ROOT, chromium, open_page, server

if __name__ == "__main__":
    with server() as running, chromium() as browser:
        page = open_page(browser, f"{running.url}/?nb_samples=exact&sample=2", 1920, 810)
        page.screenshot(path=ROOT / "docs" / "overview.png")
