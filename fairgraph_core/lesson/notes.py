"""The lesson's fixed words: for each step its dials, something to try, and its formula."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notes:
    """`more_dials` are folded away. `prompt` and `explanation` are Markdown, `formula` is LaTeX."""

    dials: tuple[str, ...]
    more_dials: tuple[str, ...]
    prompt: str
    formula: str
    explanation: str


_BIASES = ("attribute_bias", "structural_bias")
_PEOPLE = ("women", "seed")

NOTES = {
    1: Notes(
        ("hops", *_BIASES),
        _PEOPLE,
        "Start at hop 0, where B looks fair. Ask what hops will do to it, then add them.",
        r"X^{(h)} = P^h X \qquad P = \tfrac12\, D^{-1/2} A\, D^{-1/2} + \tfrac12\, I",
        "$X$ holds the standardised traits, $A$ the edges and $D$ the degrees. At each hop, people "
        "keep half of their values and take half from their neighbours, much as in a GNN's layer. "
        "The gap is $W_1$ (step 2), averaged over both traits. It is *within chance* if one of 128 "
        "shufflings of gender gives as much. Averaging shrinks every value, so the last panel "
        "zooms in.",
    ),
    2: Notes(
        ("shift", "spread"),
        (),
        "Close the gap between the averages, then change the spread. Are the groups the same?",
        r"W_1 = \int_{-\infty}^{\infty} \lvert F(x) - G(x) \rvert \, dx"
        r" = \int_0^1 \lvert F^{-1}(q) - G^{-1}(q) \rvert \, dq",
        "$F$ and $G$ are the groups' cumulative curves. Cut into upright strips, the area adds up "
        "gaps in shares. Cut into level strips, it adds up how far each woman is from the man of "
        "the same rank. *Attribute bias* is this Wasserstein distance averaged over the "
        "attributes, and *structural bias* is the same once they have spread.",
    ),
    3: Notes(
        ("hops", *_BIASES),
        ("lean", *_PEOPLE),
        "At hop 0 the model ignores the network. What happens to B then, and to A?",
        r"\Delta_{SP} = \lvert\, P(\hat y = 1 \mid \text{woman}) - P(\hat y = 1 \mid \text{man})"
        r" \,\rvert \qquad \hat y = [\, P^h X w + b > 0 \,]",
        "The model predicts who is selected. It is the simplest GNN: a logistic regression on "
        "attributes that have spread for $h$ hops. A second one guesses gender from the same "
        "inputs, with women and men counting equally. Both are tested on people whose answers they "
        "never saw. Deleting the column can even widen the gap, since a model that knows gender "
        "can correct for what the network adds.",
    ),
    4: Notes(
        ("method", "budget", *_BIASES),
        ("lean", *_PEOPLE),
        "Have the class guess first. Afterwards, lower the edge budget until B is no longer cured.",
        r"\min_{\Theta,\, \tilde A}\; \frac1M \sum_{m=1}^{M} W_1\big(\text{women}_m,\, "
        r"\text{men}_m\big) + \mu_1 \lVert X\Theta - X \rVert^2 + \mu_3 \lVert \tilde A - A "
        r"\rVert^2",
        "This is the aim of EDITS, less its two sparsity terms: bring the groups together in every "
        r"attribute $m$, at every hop, and change little. The attribute module learns weights "
        r"$\Theta$ and masks the lowest. The structure module learns edges $\tilde A$. Transport "
        "repair has the same two modules, but shifts values where EDITS masks them. Neither sees "
        "who is selected, and a module holds back where the audit finds no bias of its kind. "
        "Here bias is averaged over all ten attributes, eight of which are fair. The bias from "
        "edges is what spreading creates once the attributes have been made equal.",
    ),
    5: Notes(
        ("yes", "push"),
        ("attribute_bias", "lean", *_PEOPLE),
        "Say yes to everyone. Then go back to half, and look for a push that closes both gaps.",
        r"\Delta_{EO} = \lvert\, P(\hat y = 1 \mid y = 1, \text{woman})"
        r" - P(\hat y = 1 \mid y = 1, \text{man}) \,\rvert",
        "ΔSP compares the groups' chances of a yes, and ΔEO does so among the people who truly are "
        "selected ($y = 1$). A perfect model has a ΔEO of 0, but its ΔSP is the gap in true rates. "
        "Any lower ΔSP takes mistakes that favour one group. The model here is a logistic "
        "regression on people's own attributes in graph A.",
    ),
    6: Notes(
        ("rates", "skill"),
        (),
        "Make the model better, and watch ΔSP. Then take the gap in true rates to 0.",
        r"\Delta_{SP} = (\mathrm{TPR} - \mathrm{FPR}) \times "
        r"\lvert\, p_\text{women} - p_\text{men} \rvert",
        "$p$ is the share of a group who qualify. A model that finds the qualified (TPR) and errs "
        "on the others (FPR) equally often in both groups has this ΔSP. It is 0 only if the true "
        "rates are equal, or if the model merely guesses. To have both otherwise, it must say "
        "yes to more of the unqualified in one group. So a policy must say which of the two it "
        "wants, and that depends on whether the recorded outcomes can be trusted.",
    ),
    7: Notes(
        ("hops", *_BIASES),
        ("lean", *_PEOPLE),
        "Ask the class where each model's gap comes from. Then take the hops to 0.",
        r"\phi_m = \operatorname*{mean}_{\text{orders}}"
        r" \big[\, \Delta(S \cup \{m\}) - \Delta(S) \,\big]",
        "The model is that of step 3 without the column, trained on everyone. All attributes are "
        "shuffled among the people, and then put back one by one. $\\Delta(S)$ is the gap once the "
        "attributes $S$ are back, and attribute $m$'s part is what it adds, averaged over random "
        "orders: its Shapley value. Its *own* part is what it adds when people have swapped places "
        "in the network at random. The rest comes through *neighbours*. This explains the model. "
        "It is neither a cause in the world nor a forecast of what masking would gain.",
    ),
}
