"""The catalogue of built-in graphs: the demos, and the benchmarks of the EDITS paper."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from fairgraph_core.datasets.downloads import RemoteFile
from fairgraph_core.graph.schema import ROW_NUMBERS
from fairgraph_core.io.options import LoadOptions

_NIFTY = "chirag126/nifty/6c270c5ec736c5138d455609112cf6dfcc63dcca/dataset"
_FAIRGNN = "EnyanDai/FairGNN/13cdca7627d7779a2396299cdc8edd3a790db7cc/dataset"
_FACEBOOK = "sisaman/pyg-datasets/9a92bf1e84f73b7b24dd745eb14f13e4d1979769/datasets/facebook100"
_NIFTY_CREDIT = "As a graph: Agarwal, Lakkaraju and Zitnik (UAI 2021)."
_FAIRGNN_CREDIT = "Dai and Wang (WSDM 2021)."
_NO_LICENCE = "Its repository states no licence."
_BUILT_EDGES = "The edges link similar people and are not real ties."


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """A graph that `load` knows by name, with the recipe that makes it from its files.

    Attributes:
        files: The node table or graph file, then the edge list. A demo has none to download.
        roles: The options that it loads with.
        group_names: What the codes of its sensitive column mean.
        similarity: The threshold at which the paper's rule gives its edges, if it has no edge list.
        standardised: The columns that are standardised for that rule.
        largest_complete: Whether it keeps only complete rows, and then their largest component.
    """

    name: str
    title: str
    description: str
    credit: str = ""
    caveats: str = ""
    files: tuple[RemoteFile, ...] = ()
    roles: LoadOptions
    group_names: Mapping[str, str] = field(default_factory=dict)
    similarity: float | None = None
    standardised: tuple[str, ...] = ()
    largest_complete: bool = False

    @property
    def is_demo(self) -> bool:
        return not self.files

    @property
    def on_disk(self) -> bool:
        """Whether it loads without a download."""
        return all(map(os.path.isfile, (file.place for file in self.files)))


def _files(dataset: str, folder: str, digests: dict[str, str]) -> tuple[RemoteFile, ...]:
    return tuple(RemoteFile(dataset, f"{folder}/{name}", digests[name]) for name in digests)


def _social_demo(name: str, title: str, case: str) -> Dataset:
    return Dataset(
        name=name,
        title=title,
        description=f"Synthetic: 1,000 made-up people from the EDITS paper's generator. {case}",
        roles=LoadOptions(id="id", sensitive=("gender",), label="selected", positive=("yes",)),
    )


def _pokec(region: str, nodes: str, subgraph: str, digests: dict[str, str]) -> Dataset:
    name = f"pokec-{region}"
    return Dataset(
        name=name,
        title=f"Pokec-{region}",
        description=f"{nodes} users of a Slovak social network, grouped by region. The label is "
        "their field of work, cut in two.",
        credit=f"Sample: {_FAIRGNN_CREDIT} Pokec: Takac and Zabovsky (2012).",
        caveats=f"Most users are unlabelled. The EDITS paper used a subgraph of {subgraph} nodes. "
        f"The download is about 50 MB. {_NO_LICENCE}",
        files=_files(name, f"{_FAIRGNN}/pokec", digests),
        roles=LoadOptions(
            id="user_id", sensitive=("region",), label="I_am_working_in_field", positive=(">=1",),
            unlabelled=("-1",), unknown_ids="drop",
        ),
    )  # fmt: skip


_CATALOGUE = (
    Dataset(
        name="lending",
        title="Lending network",
        description="Synthetic: 2,400 made-up loan applicants from three communities, with bias "
        "planted both in their attributes and in who knows whom.",
        roles=LoadOptions(
            id="applicant", sensitive=("community",), label="approved", positive=("yes",)
        ),
    ),
    _social_demo(
        "biased-attributes",
        "Biased attributes, fair structure",
        "Two traits differ by gender, and anyone may know anyone.",
    ),
    _social_demo(
        "biased-structure",
        "Fair attributes, biased structure",
        "The traits ignore gender, but who knows whom does not.",
    ),
    Dataset(
        name="payments",
        title="Customers and shops",
        description="Synthetic: 1,500 made-up customers and 120 shops, linked by payments with an "
        "amount and a direction. The bias is in who pays whom how much.",
        roles=LoadOptions(
            id="id",
            sensitive=("background",),
            label="approved",
            positive=("yes",),
            node_type="kind",
            edge_source="payer",
            edge_target="payee",
            edge_weight="amount",
            directed=True,
        ),
    ),
    Dataset(
        name="german",
        title="German Credit",
        description="1,000 clients of a German bank, grouped by gender. The label says who is a "
        "good customer.",
        credit=f"{_NIFTY_CREDIT} Data: UCI's Statlog German Credit.",
        caveats=f"{_BUILT_EDGES} It is small, so chance alone moves ΔSP by a few points.",
        files=_files(
            "german",
            f"{_NIFTY}/german",
            {
                "german.csv": "49cc549b1ca3f1650e3bdcd8cfce62313c763abfbcbf785d32b07fb76ae078ca",
                "german_edges.txt": (
                    "404d107384e05a14ce9befe04a710d7df0a7492095569dc35ffb5d47742ee300"
                ),
            },
        ),
        roles=LoadOptions(
            id=ROW_NUMBERS[0],
            sensitive=("Gender",),
            label="GoodCustomer",
            positive=("1",),
            ignore=("OtherLoansAtStore", "PurposeOfLoan"),
        ),
    ),
    Dataset(
        name="recidivism",
        title="Recidivism",
        description="18,876 people in US criminal justice records, grouped by whether they are "
        "recorded as white. The label says who offended again.",
        credit=_NIFTY_CREDIT,
        caveats=f"{_BUILT_EDGES} 'TIME' gives the label away on 99.4% of rows; it is kept, as in "
        "the literature.",
        files=_files(
            "recidivism",
            f"{_NIFTY}/bail",
            {"bail.csv": "11a7c62be2b7aed7cb069624789755d5f57acc8b69580564e2401b084e2d5faf"},
        ),
        roles=LoadOptions(id=ROW_NUMBERS[0], sensitive=("WHITE",), label="RECID", positive=("1",)),
        group_names={"0": "not white", "1": "white"},
        similarity=0.6,
    ),
    Dataset(
        name="credit",
        title="Credit Defaulter",
        description="30,000 credit card holders, in two age groups. The label says who does not "
        "default next month.",
        credit=f"{_NIFTY_CREDIT} Data: UCI's Default of Credit Card Clients.",
        caveats=f"{_BUILT_EDGES} They are rebuilt here by the published rule, which gives about "
        "1,636,000 where the paper's file has 1,421,858.",
        files=_files(
            "credit",
            f"{_NIFTY}/credit",
            {"credit.csv": "5d7a93f25a09dd1648c78b5e0c6a883ca832ee88259d89dfe1062e8c848bfe5d"},
        ),
        roles=LoadOptions(
            id=ROW_NUMBERS[0],
            sensitive=("Age",),
            label="NoDefaultNextMonth",
            positive=("1",),
            ignore=("Single",),
        ),
        group_names={"0": "25 or over", "1": "under 25"},
        similarity=0.7,
        standardised=(
            "MaxBillAmountOverLast6Months",
            "MaxPaymentAmountOverLast6Months",
            "MostRecentBillAmount",
            "MostRecentPaymentAmount",
            "TotalMonthsOverdue",
        ),
    ),
    Dataset(
        name="nba",
        title="NBA",
        description="403 basketball players and their social ties, grouped by nationality. The "
        "label is their salary, cut in two.",
        credit=_FAIRGNN_CREDIT,
        caveats=f"90 players are unlabelled, and so few nodes give noisy results. {_NO_LICENCE}",
        files=_files(
            "nba",
            f"{_FAIRGNN}/NBA",
            {
                "nba.csv": "fe295195cff01f20b785fe9de1e24062123cb146bdae080ce8b3ea8315d45b80",
                "nba_relationship.txt": (
                    "14c73245e5d6b6457cce7504e2bb0ded6b81155e25bf0e7d23793df7c01b4873"
                ),
            },
        ),
        roles=LoadOptions(
            id="user_id",
            sensitive=("country",),
            label="SALARY",
            positive=("1",),
            unlabelled=("-1",),
        ),
        group_names={"0": "US", "1": "overseas"},
    ),
    Dataset(
        name="ucsd34",
        title="UCSD34",
        description="4,132 Facebook users at UC San Diego and their friendships, grouped by "
        "gender. The label says who has the major with code 137.",
        credit="Traud, Mucha and Porter's Facebook100.",
        caveats="Only complete profiles in the largest component are kept. The EDITS paper does "
        "not say which major it predicts: choose another as the positive value.",
        files=_files(
            "ucsd34",
            _FACEBOOK,
            {"UCSD34.mat": "3ad45925700f908334afa2b6bf82233bce52307cedab81210565e193762bf120"},
        ),
        roles=LoadOptions(sensitive=("gender",), label="major", positive=("137",)),
        largest_complete=True,
    ),
    _pokec(
        "z",
        "67,796",
        "7,659",
        {
            "region_job.csv": "c50552a998e224f9ee214fff80c249fb5cf40bf9",
            "region_job_relationship.txt": "0b346e3a3d8f42b4eb489984cbc178f3988b0eeb",
        },
    ),
    _pokec(
        "n",
        "66,569",
        "6,185",
        {
            "region_job_2.csv": "7f836f487358af4f0cbbb2b1204e41810a45cc74",
            "region_job_2_relationship.txt": "d0a0833805331cffb09a03820e70066990f15c10",
        },
    ),
)

DATASETS: Mapping[str, Dataset] = {dataset.name: dataset for dataset in _CATALOGUE}
"""Every built-in graph by name, the demos first."""
