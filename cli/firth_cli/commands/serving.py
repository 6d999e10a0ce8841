"""firth serve"""

from argparse import ArgumentParser, Namespace

from firth_cli.options import Run, add_settings, given
from firth_service.settings import ServiceSettings


def serve_command(parser: ArgumentParser) -> Run:
    add_settings(parser, ServiceSettings)
    parser.epilog = (
        "Each option is also a variable: --poll-interval is FIRTH_POLL_INTERVAL. "
        "FIRTH_API_KEY guards /v1, and FIRTH_ADMIN_TOKEN switches on /v1/admin/reload."
    )

    def run(arguments: Namespace) -> None:
        settings = ServiceSettings.from_environment(given(arguments, ServiceSettings))

        from firth_service.server import serve

        serve(settings)

    return run
