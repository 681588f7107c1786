"""Ways to build and mark summaries. A new one needs a module and a line in STRATEGIES."""

from importlib import import_module

from .base import Strategy
from .options import StrategyOptions

# Each names a class that is built from StrategyOptions.
STRATEGIES = {
    "backtranslation": "backtranslation.BackTranslation",
    "swapent": "swapent.SwapEnt",
    "maskent": "masking.MaskEnt",
    "maskrel": "masking.MaskRel",
    "regenent": "regeneration.RegenEnt",
    "regenrel": "regeneration.RegenRel",
    "syslowcon": "syslowcon.SysLowCon",
    "sysunsupported": "sysunsupported.SysUnsupported",
    "fcsample": "fcsample.FcSample",
    "corruption": "fcsample.CorruptedReference",
    "mscl": "mscl.WorstBeam",
    "retarget": "retarget.Retarget",
    "outputs": "outputs.Outputs",
    "unsupported": "unsupported.Unsupported",
    "arcs": "arcs.Arcs",
    "score": "score.Score",
}


def build_strategy(name: str, options: StrategyOptions | None = None) -> Strategy:
    module, class_name = STRATEGIES[name].split(".")
    return getattr(import_module(f".{module}", __name__), class_name)(options or StrategyOptions())
