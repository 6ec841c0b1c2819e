"""The hook: `python -I -S hook.py HOST [--home PATH]`, or `alaya-hook HOST`."""


def main() -> None:
    """Always exits with 0."""


if __name__ == "__main__":
    main()
