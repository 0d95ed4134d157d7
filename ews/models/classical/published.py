"""The equations that the paper behind the integrated rule fitted for Kazakhstan."""

import math

from ews.models.integrated import IntegratedModel
from ews.models.linear import LinearScore

KAZAKHSTAN_CAVEAT = "These published models were fitted on twelve Kazakh banks of 2008-2012."

KAZAKHSTAN = IntegratedModel(
    equations={
        "mda": LinearScore("mda", -1.925, {"R8": 37.865, "R13": 36.726, "R14": -1.686}),
        "logit": LinearScore(
            "logit", 9.794, {"R5": -0.516, "R8": -245.762, "R13": -119.94, "R14": 3.804}
        ),
        "probit": LinearScore(
            "probit", 3.247906, {"R8": -75.34322, "R13": -65.96576, "R14": 2.474162}
        ),
    },
    # The paper's probit, unlike its logit, flags a probability of exactly one half.
    cutoffs={"mda": 0.0, "logit": 0.5, "probit": math.nextafter(0.5, 0)},
)
