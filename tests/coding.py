"""A small project, and changing it."""

from alaya_cli.extracting.planning import Scope
from alaya_cli.extracting.running import Extraction
from tests.hooking import git

PAY = """\
import requests

MAX_RETRIES = 3


def charge_card(card, amount):
    fee = amount * 3 // 100
    total = amount + fee
    receipt = requests.post("/charges", json={"card": card, "total": total})
    return receipt.json()


def refund_all(receipts):
    pending = [one for one in receipts if one["paid"]]
    pending.sort(key=lambda one: one["time"])
    return [one["id"] for one in pending]
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/pay.py": PAY,
    "shop/cart.py": "from shop.pay import charge_card\n\n\n"
    "def check_out(cart):\n    return charge_card(cart.card, cart.total)\n",
    "shop/web.py": "from shop import cart\n\n\ndef on_submit(form):\n    cart.check_out(form)\n",
    "tests/test_pay.py": "from shop.pay import charge_card\n\n\n"
    "def test_fee():\n    assert charge_card('c', 100)\n",
    "docs/deploy.md": "# Deploying\n\nPush the tag.\nWait for the mirror.\nAnnounce it.\n",
}


def write(folder, files):
    """None removes a file, and any folder that it leaves empty."""
    for path, text in files.items():
        file = folder / path
        if text is None:
            file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")
    return git(folder, "rev-parse", "HEAD").strip()


def extract(caller, folder, *, dry_run=False, **scope):
    return Extraction(caller, "shop", Scope(folder, **scope), dry_run=dry_run).run()


def edges(reply):
    names = {one["id"]: one["name"] for one in reply["nodes"]}
    return {(names[o["source"]], o["predicate"], names[o["target"]]) for o in reply["edges"]}
