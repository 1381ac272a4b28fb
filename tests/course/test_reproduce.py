from dataclasses import replace
from pathlib import Path

from textbook_vision import examples
from textbook_vision.cli import main
from textbook_vision.course import reproduce


def test_every_claim_holds_and_every_committed_figure_is_drawn(tmp_path, capsys):
    assert main(["reproduce", "--figures", str(tmp_path)]) == 0
    assert "Every claim holds" in capsys.readouterr().out
    committed = Path(__file__).parents[2] / "figures"
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in committed.glob("*.png")}


def test_a_failed_claim_gives_a_failing_exit_status(tmp_path, monkeypatch, capsys):
    chain = examples.weather_chain()
    monkeypatch.setattr(
        examples, "weather_chain", lambda: replace(chain, transition=chain.transition[::-1])
    )
    monkeypatch.setattr(reproduce, "CHAPTERS", [reproduce.hmm.CHAPTER._replace(figures={})])
    assert main(["reproduce", "--figures", str(tmp_path)]) == 1
    assert "FAILED" in capsys.readouterr().out
