"""The entry point of a Hugging Face Space. Settings come from the environment: docs/hosting.md."""

import sys

from hgivr_core.errors import HgivrError
from hgivr_core.web import ServerSettings, serve

if __name__ == "__main__":
    try:
        serve(ServerSettings.from_environment())
    except HgivrError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
