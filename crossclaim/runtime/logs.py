"""Format the logs of long-running processes as JSON Lines."""

import json
import logging
from datetime import UTC, datetime

from crossclaim.domain.text.control_characters import escape_json_controls


class _JsonLinesFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        timestamp = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        base_fields = {
            "time": timestamp,
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        error_fields = {"error": self.formatException(record.exc_info)} if record.exc_info else {}
        fields = base_fields | getattr(record, "fields", {}) | error_fields
        return escape_json_controls(json.dumps(fields, ensure_ascii=False))


def configure_json_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLinesFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("crossclaim").setLevel(logging.INFO)
