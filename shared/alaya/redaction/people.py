"""The words by which a text shows that it speaks of a person, and not of a program or a pet."""

from alaya.redaction.scanning import compiled

_YOUNG = (
    "son|daughter|kid|kiddo|boy|girl|baby|toddler|infant|teen|teenager|twin|niece|nephew|youngest"
    "|eldest|little one|newborn|student|pupil|brother|sister|cousin|schooler|grader"
)
# In a program these are nodes, processes, versions and entries.
_AMBIGUOUS = "child|children|minor|sibling|oldest|dependent"
CHILD = rf"\b(?:grand|step-?|god|school)?(?:{_YOUNG}|{_AMBIGUOUS})s?\b"
KIN = (
    rf"\b(?:(?:grand|step-?|god|school)?(?:{_YOUNG})|(?:grand|step-?)child(?:ren)?"
    rf"|(?:my|our|your|his|her|their|\w+'s)(?: \w+)? (?:{_AMBIGUOUS}))s?\b"
)
SCHOOL = r"school|birthday|allerg|guardian|pa?ediatric|parental|daycare|homework|\bgrade|\bcamp\b"
_PET = (
    r"\b(?:dog|pupp(?:y|ies)|pup|cat|kitt(?:en|y)|pet|horse|turtle|parrot|rabbit|snake|breed)s?\b"
)
_NOUNS = ("code", "codebase", "data", "project", "repo", "cache", "file", "server", "system", "app")
_YOUNG_WORDS = frozenset(f"{_YOUNG}|{_AMBIGUOUS}".split("|"))

# Common ones, less those that are also words or tools, such as Max, Ruby, Julia and May.
_GIVEN_NAMES = (
    " Aarav Aaron Abby Abigail Adam Ahmed Aiden Aisha Alex Ali Alice Amelia Amir Amy Ana Andrew"
    " Anna Aria Arjun Ava Ben Benjamin Caleb Carlos Charlie Charlotte Chloe Daniel David Diego"
    " Dylan Eli Elena Elijah Elizabeth Ella Ellie Emily Emma Eric Ethan Eva Evelyn Fatima Felix"
    " Finn Freya Gabriel George Grace Hannah Harper Harry Henry Ian Isaac Isabella Isla Ivy Jack"
    " Jacob Jake James Jane Joe John Jose Joseph Josh Joshua Kai Kate Kevin Laura Layla Leah Leo"
    " Liam Lily Logan Lucas Lucy Luis Luke Maria Mary Mason Mateo Matthew Maya Mei Mia Michael"
    " Mike Mila Mohammed Molly Nathan Nina Noah Nora Oliver Olivia Omar Oscar Owen Paul Peter"
    " Priya Rachel Rohan Ryan Sam Samuel Sara Sarah Sofia Sophia Sophie Theo Thomas Tim Timmy Tom"
    " Tommy Tyler William Yuki Zara Zoe Zoey "
)


_TOOLS = (
    " Android Angular Ansible Chrome Django Docker Elixir Express Firefox Flask Flutter Git Go"
    " Gradle Grafana Java Jenkins Julia Kafka Kotlin Kubernetes Laravel Linux Mongo Nginx Node"
    " Postgres Prometheus Python Rails React Redis Ruby Rust Scala Slack Spark Spring Svelte Swift"
    " Terraform Ubuntu Vue Webpack Windows Zig "
)


def may_be_a_name(word: str, previous: str) -> bool:
    """No list holds every given name, so a capital will do, unless it is plainly a thing's."""
    is_a_thing = previous in ("the", "a", "an", "our", "my", "this", "that", "your", "their", "its")
    is_a_noun = word.lower() in _NOUNS or f" {word} " in _TOOLS
    return word.istitle() and len(word) > 1 and not (is_a_thing or is_a_noun)


def is_given_name(word: str) -> bool:
    return word.istitle() and f" {word} " in _GIVEN_NAMES


def mentions(pattern: str, text: str) -> bool:
    """In lower case, since a list of words is several times slower to match in any case."""
    return bool(compiled(pattern).search(text.lower()))


def mentions_a_pet(text: str) -> bool:
    return mentions(_PET, text)


def mentions_a_child(text: str) -> bool:
    """Names such as `child_age` count, as do a school and a given name."""
    words = set(compiled("[A-Z]?[a-z]+|[A-Z]+").findall(text))
    return any(_is_young(word) or is_given_name(word) for word in words) or mentions(SCHOOL, text)


def ends_with_kin(words: list[str]) -> bool:
    """`My son`, or `my son Arun`."""
    for count in range(len(words), max(0, len(words) - 4), -1):
        word = words[count - 1]
        if _is_young(word) or word == "one":
            return mentions(
                f"{KIN}$", " ".join(words[max(0, count - 4) : count]).replace(" s ", "'s ")
            )
        if not (word.istitle() or word in ("named", "called", "and")):
            break
    return False


def _is_young(word: str) -> bool:
    word = word.lower().removeprefix("grand").removeprefix("step").removeprefix("god")
    return word.removesuffix("s") in _YOUNG_WORDS
