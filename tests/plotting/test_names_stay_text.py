import matplotlib.pyplot as plt

from textbook_vision import hmm, plotting
from textbook_vision.emissions import Categorical

NAMES = ["_<script>", r"$\nonsense$"]
MODEL = hmm.HMM([1, 0], [[0.5, 0.5], [0, 1]], Categorical([[0.5, 0.5], [0, 1]], NAMES), NAMES)


def test_in_tables():
    for shown in MODEL, MODEL.chain, MODEL.emission, hmm.forward(MODEL, NAMES):
        assert "_&lt;script&gt;" in shown._repr_html_()
        assert "<script>" not in shown._repr_html_()


def test_in_plots():
    figure, (chain, trellis, states) = plt.subplots(3)
    plotting.draw_chain(MODEL.chain, chain)
    plotting.draw_trellis(MODEL, NAMES, hmm.viterbi_table(MODEL, NAMES), path=NAMES, ax=trellis)
    plotting.draw_states(hmm.posteriors(MODEL, NAMES), NAMES, states)
    figure.canvas.draw()  # raises if a name is read as a formula
    assert len(states.get_legend().get_texts()) == 2
