"""The service's log, on standard error: a JSON object a line, or text for a person."""

import logging
import sys
from datetime import UTC, datetime

import orjson


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="backslashreplace").decode(),
            **getattr(record, "request", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry).decode()


def configure_logging(style: str | None) -> None:
    handler = logging.StreamHandler()
    as_text = sys.stderr.isatty() if style is None else style == "text"
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s %(message)s") if as_text else _Json()
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("firth").setLevel(logging.INFO)
