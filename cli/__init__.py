"""The `forklore` command."""


def main() -> None:
    from forklore.cli.app import main as run

    raise SystemExit(run())
