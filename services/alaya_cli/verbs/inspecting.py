"""`alaya inspect`."""

import webbrowser
from urllib.parse import urlencode

from alaya_cli import terminal
from alaya_cli.client import Client, Json
from alaya_cli.invocation import Invocation


def link(client: Client) -> Json:
    made = client.call("inspect")
    url = f"{client.url.rstrip('/')}{made['path']}&{urlencode({'workspace': client.workspace})}"
    return {"url": url, "expires": made["expires"]}


def offer(url: str, *, opened: bool) -> None:
    if opened:
        print("The Inspector is open in your browser.")
    else:
        print(url)
        terminal.note("It signs one browser in as you, within ten minutes. Keep it to yourself.")


def open_in_browser(url: str) -> bool:
    """A browser for the terminal would spend the link, and can run none of the pages."""
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        browser = None
    if browser is None or browser.basename in ("www-browser", "links", "elinks", "lynx", "w3m"):
        terminal.note("No browser was found here, so open this link in one.")
        return False
    return browser.open(url)


def run(invocation: Invocation) -> None:
    made = link(invocation.client)
    opened = invocation.args.open and open_in_browser(made["url"])
    invocation.reply(made, lambda _: offer(made["url"], opened=opened))
