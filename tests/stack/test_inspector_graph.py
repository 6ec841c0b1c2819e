"""The graph's page, in a real browser."""

from playwright.sync_api import expect

from tests.browsing import MARKUP, address, violations
from tests.coding import SHOP, extract, write
from tests.gardening import RELEASE, tend, use
from tests.support import until

# Whether any of the canvas has the colour of a memory that is being delivered.
GLOWS = """() => {
  const canvas = document.getElementById("canvas");
  const glow = getComputedStyle(canvas).getPropertyValue("--glow").trim().match(/\\w\\w/g);
  const bytes = Uint8Array.from([...glow, "ff"], (one) => parseInt(one, 16));
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).includes(new Uint32Array(bytes.buffer)[0]);
}"""


def nodes(page):
    return page.get_by_role("listbox").get_by_role("option")


def settled(page):
    """The page then asks for no more frames. Returns the middle of the canvas."""
    expect(page.locator("#canvas")).to_have_attribute("data-state", "settled")
    box = page.locator("#canvas").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_person_explores_with_the_pointer_and_the_keyboard(owner, tab, tmp_path):
    page = tab(owner, reduced_motion="reduce")
    page.visit("graph")
    expect(page.get_by_text("Nothing to draw yet")).to_be_visible()
    extract(owner, write(tmp_path, SHOP))
    rule = owner.remember(f"`charge_card` must be idempotent {MARKUP}")
    owner("remember", subject=MARKUP, predicate="uses", object="Redis")
    owner.invite("agent").remember(RELEASE[0])
    title = page.locator("#detail h2")

    page.visit("graph", node=rule[:8])
    expect(title).to_contain_text(MARKUP)
    expect(nodes(page)).to_have_count(6)
    link = page.get_by_role("link", name="Open memory").get_attribute("href")
    assert (owner.url + link, violations(page)) == (address(owner, "memories", rule), [])

    x, y = settled(page)
    page.mouse.click(x - 300, y + 250)
    expect(title).to_be_hidden()
    page.mouse.down()
    page.mouse.move(x - 260, y + 200)
    page.mouse.up()
    settled(page)
    page.mouse.click(x + 40, y - 50)  # The memory was in the middle, and was panned to here.
    expect(title).to_contain_text("idempotent")

    page.locator("#detail").get_by_role("button", name="charge_card").click()
    page.keyboard.press("e")
    expect(nodes(page).filter(has_text="shop/pay.py")).to_have_count(1)

    page.get_by_role("button", name="Filters").click()
    page.get_by_role("checkbox", name="draft").uncheck()
    expect(page.locator("#summary")).to_contain_text("2 memories")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#summary")).to_contain_text("3 memories")
    page.keyboard.press("Escape")

    page.get_by_role("searchbox").fill("stable branches")
    page.keyboard.press("Enter")
    expect(title).to_have_text(RELEASE[0])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("listbox").press("Home")
    expect(nodes(page).first).to_have_attribute("aria-selected", "true")


def test_the_3d_view_lights_up_a_delivery_and_goes_back_to_a_snapshot(owner, agent, tab):
    members = [owner.remember(text) for text in RELEASE[:3]]
    use(owner, "release", *members, times=3)
    tend(owner)
    agent.remember(RELEASE[3])
    owner("retract", object_id=members[0])
    page = tab(owner, color_scheme="dark")

    page.visit("graph", view="3d")
    expect(page.locator("#groups bdi")).to_have_text(["owner", agent.name])
    expect(page.locator("#deliveries li")).to_have_count(3)
    assert not page.evaluate(GLOWS)
    until(lambda: agent.recall("release") and page.evaluate(GLOWS))

    page.get_by_label("Colour by").select_option("use")
    page.get_by_role("slider", name="Time").press("ArrowLeft")
    expect(nodes(page)).to_have_count(4)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#when")).to_contain_text("garden snapshot")
    expect(nodes(page).locator("bdi")).to_have_count(3)
    expect(page.locator("#groups small")).to_have_text(["3"])
    expect(page.locator("#summary")).to_have_text("3 memories · 3 edges")
    assert "as_of=" in page.url
