from __future__ import annotations

import json

from screenlore.cli import options
from screenlore.cli.output import print_result


def command(as_json: options.JsonOption = False, debug: options.DebugOption = False) -> None:
    """Print the JSON Schema of flows, by which an editor completes them.

    Example: screenlore schema
    """
    from screenlore.automation.flows.schema import flow_schema

    print_result(json.dumps(flow_schema(), indent=1))
