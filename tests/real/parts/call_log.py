"""A LiteLLM callback that writes its standard record of each call, as its own loggers do."""

import json
from pathlib import Path

from litellm.integrations.custom_logger import CustomLogger


class CallLog(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        with Path(__file__).with_name("calls.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(kwargs["standard_logging_object"], default=str), file=file)


log = CallLog()
