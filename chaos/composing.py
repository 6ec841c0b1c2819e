"""Reading the compose files, as far as Alaya's use the format."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parent.parent
SINGLE = ("compose.yaml",)
CLUSTER = ("compose.yaml", "compose.cluster.yaml")

Service = dict[str, Any]


class _Override:
    def __init__(self, value: object) -> None:
        self.value = value


class _Loader(yaml.SafeLoader):  # type: ignore[misc]
    def override(self, node: Any) -> _Override:
        is_list = isinstance(node, yaml.SequenceNode)
        build = self.construct_sequence if is_list else self.construct_mapping
        return _Override(build(node, deep=True))


_Loader.add_constructor("!override", _Loader.override)


def _read(file: str) -> dict[str, Service]:
    return dict(yaml.load((ROOT / file).read_text(), _Loader)["services"])


def _merged(base: Service, over: Service) -> Service:
    merged = dict(base)
    for key, value in over.items():
        if isinstance(value, _Override):
            value = value.value
        elif isinstance(value, dict):
            value = {**base.get(key, {}), **value}
        elif key == "volumes":
            value = list({one.split(":")[1]: one for one in (*base.get(key, ()), *value)}.values())
        merged[key] = value
    return merged


def services(files: tuple[str, ...]) -> dict[str, Service]:
    found: dict[str, Service] = {}
    for file in files:
        for name, service in _read(file).items():
            origin = service.get("extends")
            base = _read(origin["file"])[origin["service"]] if origin else found.get(name, {})
            found[name] = _merged(base, service)
    return found


def standing(services: Mapping[str, Service]) -> list[str]:
    """Those that `up` starts and that keep running."""
    return [name for name, one in services.items() if "restart" in one and "profiles" not in one]


def interpolated(text: object, variables: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        return variables.get(match[1]) or match[2] if match[1] else "$"

    return re.sub(r"\$\$|\$\{(\w+):-([^}]*)\}", value, str(text))
