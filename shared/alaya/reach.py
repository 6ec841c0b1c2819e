"""Under which names, from which pages and through which proxies the gateway may be reached."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from alaya.errors import Invalid
from alaya.settings import Settings

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_AUTHORITY = re.compile(r"([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::([0-9]{1,5}))?")
_USUAL_PORTS = {"http": 80, "https": 443}


def host_of(authority: str) -> str | None:
    """The name in `name` or `name:port`, if it is one."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return match[1] if match and int(match[2] or 0) < 2**16 else None


def origin_of(url: str) -> str | None:
    """As a browser would write it. None if there is more to it than a scheme, name and port."""
    scheme, _, authority = url.strip().lower().removesuffix("/").partition("://")
    if not (re.fullmatch("[a-z][a-z0-9+.-]*", scheme) and host_of(authority)):
        return None
    return f"{scheme}://{authority}".removesuffix(f":{_USUAL_PORTS.get(scheme)}")


def is_local(origin: str) -> bool:
    scheme, _, authority = origin.partition("://")
    return scheme in _USUAL_PORTS and host_of(authority) in LOOPBACK


@dataclass(frozen=True, slots=True)
class Reach:
    public_url: str | None
    hosts: frozenset[str]
    origins: frozenset[str]
    proxy_header: str | None
    proxies: tuple[IPv4Network | IPv6Network, ...]

    def serves(self, host: str) -> bool:
        return host_of(host) in self.hosts

    def welcomes(self, origin: str, host: str) -> bool:
        """Whether a page from there may call. One on loopback may, if it calls loopback."""
        if origin == self.public_url or origin in self.origins:
            return True
        return is_local(origin) and host_of(host) in LOOPBACK

    def issuer(self, host: str) -> str | None:
        """OAuth's name for this server. It has none where tokens would travel in the clear."""
        url = self.public_url or origin_of(f"http://{host}")
        return url if url and (url.startswith("https:") or is_local(url)) else None

    def trusts(self, peer: str) -> bool:
        with suppress(ValueError):
            address = ip_address(peer)
            if isinstance(address, IPv6Address):
                address = address.ipv4_mapped or address
            return any(address in network for network in self.proxies)
        return False


def of(settings: Settings) -> Reach:
    hosts, public_url = set(LOOPBACK), None
    if settings.public_url:
        public_url = origin_of(settings.public_url)
        if not (public_url and public_url.startswith(("http://", "https://"))):
            raise _bad("PUBLIC_URL", "a URL with no path", "https://alaya.example.com")
        hosts.add(host_of(public_url.partition("://")[2]) or "")
    hosts |= {host_of(name) or "" for name in settings.allowed_hosts}
    if "" in hosts:
        raise _bad("ALLOWED_HOSTS", "a list of names", "gateway,alaya.internal")
    origins = {origin_of(url) or "" for url in settings.allowed_origins}
    if "" in origins:
        raise _bad("ALLOWED_ORIGINS", "a list of origins", "https://app.example.com")
    header = (settings.proxy_header or "").strip() or None
    return Reach(
        public_url, frozenset(hosts), frozenset(origins), header, _proxies(settings, header)
    )


def _proxies(settings: Settings, header: str | None) -> tuple[IPv4Network | IPv6Network, ...]:
    if header and not re.fullmatch("[A-Za-z0-9_-]+", header):
        raise _bad("PROXY_HEADER", "a header's name", "X-Forwarded-User")
    try:
        proxies = tuple(ip_network(address) for address in settings.proxy_addresses)
    except ValueError:
        raise _bad("PROXY_ADDRESSES", "a list of IP addresses or networks", "192.0.2.7") from None
    if bool(header) != bool(proxies):
        raise Invalid(
            "Only one of ALAYA_PROXY_HEADER and ALAYA_PROXY_ADDRESSES is set.",
            hint="Set both to take a proxy's word for who somebody is, or neither.",
        )
    if any(network.prefixlen == 0 for network in proxies):
        raise Invalid(
            "ALAYA_PROXY_ADDRESSES takes in every address, so anybody could name any person.",
            hint="Give the proxy's own address.",
        )
    return proxies


def _bad(setting: str, wanted: str, example: str) -> Invalid:
    return Invalid(f"ALAYA_{setting} must be {wanted}.", hint=f"Write it like `{example}`.")
