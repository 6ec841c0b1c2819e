from alaya_cli.main import run

run()
