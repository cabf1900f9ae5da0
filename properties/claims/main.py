"""The results that a newcomer should see first. Each is one built-in claim."""

from typing import NamedTuple


class Headline(NamedTuple):
    id: str
    place: str
    gist: str


PAPERS = {
    "Learning under p-Tampering Attacks": [
        Headline("theorem-6", "Theorem 6", "The two attacks' biases"),
        Headline("theorem-6-legal", "Theorem 6", "The two attacks are legal"),
        Headline("corollary-7", "Corollary 7", "Any learner's error on a target"),
        Headline("corollary-8", "Corollary 8", "Any learner's chance of failing"),
        Headline("theorem-13", "Theorem 13", "Learning survives p-tampering"),
        Headline("theorem-15", "Theorem 15", "Learning survives a weak budget"),
        Headline("theorem-16", "Theorem 16", "A strong budget defeats learning"),
        Headline("corollary-18", "Corollary 18", "p-Tam's law"),
        Headline("corollary-21", "Corollary 21", "p-Res's law"),
        Headline("lemma-27", "Lemma 27", "Close rules give close steps"),
        Headline("lemma-28", "Lemma 28", "Close steps give close means"),
        Headline("lemma-29", "Lemma 29", "A cut moves each step little"),
        Headline("lemma-30", "Lemma 30", "A cut loses little bias"),
    ],
    "On the Hardness of Robust Classification": [
        Headline("triviality", "Theorem 5", "Only trivial classes, for all D"),
        Headline("jmlr-theorem-7", "Theorem 7", "Distinct parities are far apart"),
        Headline("jmlr-theorem-13", "Theorem 13", "Conjunctions fail at a large radius"),
        Headline("jmlr-theorem-14", "Theorem 14", "1-decision lists are robust"),
        Headline("jmlr-lemma-18", "Lemma 18", "A long conjunction is out of reach"),
        Headline("jmlr-theorem-24", "Theorem 24", "2-decision lists are robust"),
        Headline("jmlr-theorem-26", "Theorem 26", "Trees are robust"),
        Headline("hardness-reduction", "Theorem 28", "The reduction from PAC learning"),
    ],
}
