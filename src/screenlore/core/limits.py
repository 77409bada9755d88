"""Sizes past which input is refused, each well above what real use brings."""

MAX_IMAGE_PIXELS = 80_000_000  # a full-page screenshot of 2560 x 31000
MAX_IMAGE_BYTES = 512 * 2**20
MAX_TEXT_FILE_BYTES = 16 * 2**20  # flows, trees and traces
MAX_CONFIG_BYTES = 2**20
MAX_SUITE_FILE_BYTES = 512 * 2**20  # cases, annotations or recorded replies
MAX_SUITE_FILE_LINES = 1_000_000
MAX_BODY_BYTES = 64 * 2**20  # a request to one of our servers
MAX_NESTING = 32
MAX_TREE_NODES = 20_000  # taken from one window or frame
MAX_STORED_TREE_NODES = 100_000
MAX_STORED_TREE_DEPTH = 128
MAX_QUERY_CHARS = 2_000
MAX_REPLY_CHARS = 1_000_000
MAX_ROUTE_DEPTH = 16
MAX_ROUTE_MEMBERS = 1_000  # with inner routes expanded
MAX_YAML_NODES = 200_000  # with aliases expanded
MAX_TASK_CHARS = 20_000
MAX_ICONS = 5_000  # in one folder
MAX_ICON_SIDE = 256  # pixels
