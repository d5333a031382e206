import click
from nmareport.errors import InputError


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data")
@click.option("--csv", "as_csv", is_flag=True)
@click.option("--column", multiple=True)
@click.option("--sheet")
@click.option("--merge-arms", is_flag=True)
@click.option("--exclude-study", multiple=True)
@click.option("--exclude-treatment", multiple=True)
def check(data, as_csv, column, **options):
    import sys
    from nmareport.data.describe import arms_csv, describe
    from nmareport.data.read import read_network
    from nmareport.settings import make_settings

    try:
        network = read_network(data, make_settings({**options, "column": dict(c.split("=", 1) for c in column)}))
    except InputError as e:
        click.echo(f"Error: {e}", err=True)
        sys.exit(2)
    click.echo(arms_csv(network) if as_csv else describe(network), nl=not as_csv)
