"""Typical mistakes for every check, as edits of the notebook's own solution.

Each is (right text, wrong text), and for a question also part of the remark that it must earn.
"""

MISTAKES = {
    "two_day_likelihood": [
        ("into_sun + into_cloud + into_rain", "0.039375", "transposed"),
        ("into_sun + into_cloud + into_rain", "0.7 * 0.05 * 0.5 * 0.6", "best path alone"),
    ],
    "backward_step": [("A @ (b * beta)", "(b * beta) @ A"), ("A @ (b * beta)", "b * (A @ beta)")],
    "days_to_forget": [("1 + np", "np", "one day ahead"), ("1e-6)", "1e-3)", "absolute")],
    "two_day_best_path": [
        ("max(", "(lambda *terms: sum(terms))(", "sum over all paths"),
        ("max(into_sun, into_cloud, into_rain)", "0.5 * 0.5 * 0.625 * 0.25", "transposed"),
    ],
    "viterbi_step": [("+ d)", "+ d.T)"), (".min", ".max"), ("[:, None]", ""), (".min", ".sum")],
    "stickiness": [
        ("next(", "-0.01 + next(", "last p with rain"),
        ("(1 - p) / 2)", "(1 - p) / 2) / 2 + 1 / 6", "on the diagonal"),
    ],
    "counted_row": [("/ 6", "/ 7", "no successor"), (" / 6", "", "counts")],
    "transition_update": [
        (", keepdims=True", ""),
        ("axis=1", "axis=0"),
        ("moves / moves.sum(axis=1, keepdims=True)", "moves"),
        ("xi.sum(axis=0)", "xi[0] + xi[1]"),
        ("xi.sum(axis=0)", "(xi / xi.sum(axis=2, keepdims=True)).sum(axis=0)"),
    ],
    "three_criteria": [("hmm.bic", "hmm.aic", "AIC"), ("(1, 2, 3)", "(1,)", "list of 3")],
    "middle_labels": [
        (" & supported_by_c", "", "now ask c"),
        ("{3, 5, 8}", "{2, 3, 5, 8}", "strict"),
    ],
    "supported": [("any(", "all("), ("(k, m) in", "(m, k) in"), ("in theirs", "in range(6)")],
    "needed_rules": [("!=", "==", "spared"), ("{k for", "{k + 1 for", "from 0")],
    "one_update": [
        (" / K", "", "Divide by K"),
        ("[0.3 * Q_1 / K, 0.7 * Q_2 / K]", "[Q_1, Q_2]", "support"),
    ],
    "relaxation_step": [
        ("r.T", "r"),
        ("c @", "c.T @"),
        ("P * (", "("),
        (" / weighted.sum(axis=1, keepdims=True)", ""),
        ("axis=1, keepdims=True", ""),
    ],
    "holding_out": [
        ("next(", "-0.02 + next(", "gives in"),
        ("[1 - p, p]", "[1.04 - p, p - 0.04]", "start at"),
    ],
    "nodes_visited": [
        ("= 3 +", "= 1 + 3 +", "root"),
        ("len(open_a) * 3 + len(open_a_b) * 3", "9 + 27", "whole"),
    ],
    "bound": [
        ("so_far + hope", "so_far"),
        ("so_far + hope", "q.max(axis=1).sum()"),
        ("max(axis=1)", "max(axis=0)"),
        ("len(chosen) :", "len(chosen) + 1 :"),
    ],
    "labellings_left": [
        (
            "len(all_interpretations(problem).solutions)",
            "all_interpretations(problem).nodes",
            "nodes",
        ),
        ("*PRINTED_RULES, rule", "*PRINTED_RULES, *ADDED_RULES", "a single added one"),
    ],
    "after_a_merge": [(" // 2", "", "twice"), ("[arcs, junctions,", "[arcs, 1,", "frame")],
    "merge_edges": [
        (" if a != b", ""),
        ("(min(a, b), max(a, b))", "(a, b)"),
        ("i if k == j", "j if k == i"),
    ],
    "roundest_merge": [("max(", "min(", "least compact"), ("set(", "list(", "a set")],
    "same_label": [(" / (P_f + P_t)", "", "That is P_f"), ("= P_f /", "= P_t /", "is true")],
    "false_boundary": [("* B", "* B.T"), (" / cases.sum()", ""), (" * B", "")],
    "greed_fails": [
        ("if misses(p)", "if misses(p - 0.01)", "right again"),
        ("max(p", "min(p", "all eight"),
    ],
    "image_confidence": [
        (") / 2", ")", "two neighbours"),
        (") / 3", ")", "mean"),
        (") / 3", ") / 2", "N_R"),
    ],
    "crossover": [
        ("cut:]", "cut + 1 :]"),
        ("father[:cut] + mother[cut:]", "mother[cut:] + father[:cut]"),
        ("cut:]]", "cut:]][::-1]"),
    ],
    "living_strings": [("soft.conf", "scene.conf", "old scene"), ("> 0", ">= 0", "exactly 0")],
    "unary_confidence": [("= 0.05", "= 0", "never falls"), ("0.95 * ", "", "0.95")],
    "label_confidences": [
        ("np.abs", ""),
        (", 0.05)", ", 0)"),
        ("0.95 * ", ""),
        (".prod", ".mean"),
        ("axis=1", "axis=0"),
    ],
    "diluting_specks": [("next(n", "next(n - 1", "still wins"), ("[0.1]", "[0.0]", "counts once")],
    "joint_of_a_map": [
        ("0.8 * 0.3  #", "0.7 * 0.4  #", "swapped"),
        (" * reports", "", "That is P(s)"),
    ],
    "mesh_probability": [
        ("[above, left, s]", "[left, above, s]"),
        ("=a.shape[2]", "=0"),
        ("=a.shape[2]", "=2"),
        (".prod", ".sum"),
    ],
    "largest_squares": [("max(k", "max(k + 1", "refused"), (" * M ** (k - 1)", "", "Count pairs")],
    "pairs_to_try": [
        ("6 + 3 + 2 + 1", "6 * 4", "all pairs"),
        ("6 + 3 + 2 + 1", "5 + 2 + 1 + 1", "exactly N"),
    ],
    "best_sums": [
        ("reverse=True", "reverse=False"),
        ("[:n]", "[: n - 1]"),
        (
            "(start + score for start in kept for score in block)",
            "{s + b for s in kept for b in block}",
        ),
        ("in block)", "in sorted(block)[1:])"),
    ],
    "least_sufficient_n": [
        ("differing[n] == 0", "differing[n] < 36", "all of them"),
        ("= min(", "= max(", "Try N = 1"),
    ],
    "belief_in_ink": [
        (" / (paper + ink)", "", "weight of ink"),
        ("ink / (paper + ink)", "0.4 * 0.7 / (0.6 * 0.3 + 0.4 * 0.7)", "left out the message"),
    ],
    "message_to_own_block": [
        ("ijl,", "jil,"),
        ("ijl,", "lij,"),
        ('->l", a, m, n)', '->ijl", a, m, n).max(axis=(0, 1))'),
    ],
    "reach_of_a_known_block": [
        ("[0, 1:, 1]", "[0, :, 1]", "itself"),
        ("1:, 1]", "1:, 0]", "should start"),
    ],
    "weighted_mean": [
        ("/ (0.2 + 0.8 + 1)", "/ 3", "not by 3"),
        (" / (0.2 + 0.8 + 1)", "", "weighted sum"),
    ],
    "count_triples": [
        ("[above, left,", "[left, above,"),
        (" if i else M", ""),
        ("+= 1", "= 1"),
        ("else M", "else 2"),
    ],
    "learned_variance": [
        ("[1, 0, 0]", "[0, 0, 0]", "narrow"),
        ("[1, 0, 0]", "[1, 0, 0] ** 0.5", "diagonal"),
    ],
    "family_probability": [
        (" * reports", "", "four reports"),
        ("transitions * reports", "0.8 * (1 - 0.92) * 0.88 * 0.84 * reports", "swapped"),
    ],
    "corner_maximum": [
        (".max", ".sum"),
        ("axis=2", "axis=0"),
        ("table + log_b", "table * log_b"),
        ("+ log_b)", "+ log_b[:, None])"),
    ],
    "overruled_parents": [
        ("== 1", "== 0", "as paper"),
        (".states[0].item()", ".states[0].size", "parent's state"),
    ],
    "first_dct_features": [("abs(", "(", "absolute"), ("/ 2 / 2", "/ 16", "mean")],
    "widening_step": [
        ("2 * here + after) / 4", "here + after) / 3"),
        (" / 4", ""),
        ("x[: -2 * spacing], x[spacing:-spacing], x[2 * spacing :]", "x[:-2], x[1:-1], x[2:]"),
    ],
    "blocks_within_reach": [
        ("2**k - 1", "0", "doubles"),
        ("(weights)\n", "(weights) // 2\n", "both sides"),
    ],
    "responsibility": [
        ("0.8 * 0.1, 0.2 * 0.6", "0.1, 0.6", "weights"),
        (" / (first + second)", "", "Divide"),
    ],
    "responsibilities": [
        ("w * b", "b"),
        ("axis=1", "axis=0"),
        (" / joint.sum(axis=1, keepdims=True)", ""),
    ],
    "stickiness_that_erases": [
        ("next(", "-0.01 + next(", "keeps it"),
        (".any()", ".all()", "no block"),
    ],
    "chance_of_one": [
        ("= 1 - ", "= ", "none has it"),
        ("without_the_word / draws", "(6 / 8) ** 2", "twice"),
    ],
    "tail": [
        ("range(j,", "range(j + 1,"),
        ("k + 1)", "k)"),
        (" / comb(n, k)", ""),
        ("k + 1)", "j + 1)"),
    ],
    "commonest_words": [
        ("max(m", "max(m + 1", "too common"),
        ("(j, 5, m, 600)", "(j, 4, m, 600)", "last m"),
    ],
    "corner_sum": [(" + 9", "", "twice"), (" + 9", " - 9", "added")],
    "stacked_feature": [
        ("(bottom - middle) - (middle - top)", "(middle - top) - (bottom - middle)"),
        ("(bottom - middle) - (middle - top)", "bottom - middle + top"),
        ("x + w]", "x + w - 1]"),
        (" - ii[row, x]", ""),
    ],
    "million_features": [
        ("next(n", "next(n - 1", "fewer"),
        ("sum(boosting", "max(boosting", "all five"),
    ],
    "first_vote": [
        ("= 1 / 8", "= 1 / 6", "half of the weight"),
        ("np.log", "0.5 * np.log", "halve"),
    ],
    "next_weights": [
        (" / shrunk.sum()", ""),
        ("where(correct", "where(~correct"),
        (" / (1 - epsilon)", ""),
        ("w[~correct].sum()", "np.mean(~correct)"),
        ("shrunk / shrunk.sum()", "np.where(correct, shrunk / shrunk.sum(), 0.5)"),
    ],
    "rounds_to_fit": [
        ("next(rounds", "next(rounds - 1", "still wrong"),
        (".all()", ".any()", "in turn"),
    ],
    "expected_cost": [("0.4 * 0.25", "0.25", "not of all"), ("= 2 + ", "= ", "first stage")],
    "highest_threshold": [
        (">= d", "> d - 1e-9 * (d == 1)"),
        ("max(v", "min(v"),
        ("max(v for v in votes if np.mean(votes >= v) >= d)", "np.quantile(votes, 1 - d)"),
        (
            "max(v for v in votes if np.mean(votes >= v) >= d)",
            "sorted(votes)[int(len(votes) * (1 - d))]",
        ),
    ],
    "stages_to_one_percent": [
        ("(windows) if", "(windows, 1) if", "enter"),
        ("/ 100", "/ 10", "hundredth"),
    ],
}
