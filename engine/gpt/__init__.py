"""The GPT judge: relevance scores from any OpenAI-compatible model."""

from retrievegpt.engine.gpt.config import load_settings
from retrievegpt.engine.gpt.consent import consent_notice, give_consent, has_consent
from retrievegpt.engine.gpt.judge import GptJudge, Verdict
from retrievegpt.engine.gpt.packing import Conversation
from retrievegpt.engine.gpt.settings import PAPER_TEMPERATURES, GptSettings
from retrievegpt.engine.gpt.usage import Estimate, Usage

__all__ = [
    "PAPER_TEMPERATURES",
    "Conversation",
    "Estimate",
    "GptJudge",
    "GptSettings",
    "Usage",
    "Verdict",
    "consent_notice",
    "give_consent",
    "has_consent",
    "load_settings",
]
