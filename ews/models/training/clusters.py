"""The paper's labels, by clustering. That is unsafe, so it is checked, and done only on request."""

from collections.abc import Mapping
from typing import Final

import numpy as np
import pandas as pd

from ews.language.recorded import percentage, recorded
from ews.models.classical.sample import FitError
from ews.models.linear import Filling

GROUPS: Final = np.array(["sound", "risky", "unsound"])
MAX_UNSOUND_SHARE: Final = 0.25
CLIPPED_SHARE: Final = 0.01


def cluster_labels(ratios: pd.DataFrame, signs: Mapping[str, int], *, seed: int = 0) -> pd.Series:
    """Call each row sound, risky or unsound, by k-means on the ratios' principal components.

    Components with an eigenvalue over 1 are kept. `signs` (+1 where higher is riskier, -1 where
    lower is) put the clusters in order.
    """
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA

    standardised = _standardise(ratios)
    direction = np.array([signs.get(name, 0) for name in standardised])
    if not direction.any() or standardised.nunique().max() < len(GROUPS):
        raise FitError(
            recorded("The ratios vary too little to cluster. Label by events or thresholds.")
        )
    pca = PCA(random_state=seed).fit(standardised)
    components = pca.transform(standardised)[:, : max(1, (pca.explained_variance_ > 1).sum())]
    clusters = KMeans(len(GROUPS), n_init=10, random_state=seed).fit_predict(components)
    riskiness = (standardised @ direction).groupby(clusters).mean()
    places = riskiness.rank(method="first").to_numpy(int) - 1
    labels = pd.Series(GROUPS[places[clusters]], index=ratios.index)

    share = (labels == "unsound").mean()
    if share > MAX_UNSOUND_SHARE:
        raise FitError(
            recorded(
                "Clustering calls {share} of the filings unsound, and over {most} is refused: such"
                " clusters tell ordinary banks from over-capitalised ones, not weak from strong."
                " Label by events or thresholds.",
                share=percentage(share),
                most=percentage(MAX_UNSOUND_SHARE),
            )
        )
    return labels


def _standardise(ratios: pd.DataFrame) -> pd.DataFrame:
    filled = Filling.learn(ratios, CLIPPED_SHARE).apply(ratios)
    varied = filled.loc[:, filled.max() > filled.min()]
    return (varied - varied.mean()) / varied.std()
