"""Why a reply ended. Gateways pass on each vendor's own word for it, and recordings keep that."""

from promptward.core.call import Reply

_CUT_OFF = {
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
}
_FILTERED = {
    "content_filter",
    "content_filtered",
    "refusal",
    "sensitive",
    "safety",
    "recitation",
    "prohibited_content",
    "blocklist",
    "spii",
}


def is_cut_off(reply: Reply) -> bool:
    """Whether a token limit ended the reply."""
    return reply.finish.lower() in _CUT_OFF


def is_filtered(reply: Reply) -> bool:
    """Whether the provider's content filter ended the reply."""
    return reply.finish.lower().partition(":")[0] in _FILTERED
