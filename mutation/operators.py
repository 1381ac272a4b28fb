"""The mistakes that we plant. An operator takes a node of a syntax tree and yields wrong ones."""

import ast
import re
from copy import copy

ARITHMETIC = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
BOUNDARIES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
COMMUTATIVE = ast.Add | ast.Mult | ast.BitAnd | ast.BitOr
REDUCTIONS = {
    "max": ["min", "sum"],
    "min": ["max", "sum"],
    "sum": ["max"],
    "mean": ["sum"],
    "prod": ["sum"],
    "argmax": ["argmin"],
    "argmin": ["argmax"],
    "maximum": ["minimum", "add"],
    "minimum": ["maximum", "add"],
    "add": ["maximum"],
    "logaddexp": ["maximum"],
    "any": ["all"],
    "all": ["any"],
}
SUMS_OF_LOGS = {"log_sum", "logsumexp"}
# Calls that rescale or limit their first operand, so that the code may still run without them.
NORMALISING = {"normalised", "softmax", "log", "log1p", "exp", "sqrt", "square", "abs", "clip"}
NORMALISING |= {"maximum", "minimum", "cumsum", "round", "rint", "floor", "ceil", "reversed"}
TRANSPOSING = {"transpose", "swapaxes", "moveaxis"}


def changed(node, **fields):
    node = copy(node)
    vars(node).update(fields)
    return node


def swapped(items, k):
    return [*items[:k], items[k + 1], items[k], *items[k + 2 :]]


def called(node):
    """`f`, if the node is f(...) or x.f(...)."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", getattr(node.func, "id", None))
    return None


def operand(call):
    """`x`, of f(x), np.f(x) or x.f()."""
    owner = getattr(call.func, "value", None)
    return call.args[0] if owner is None or ast.unparse(owner) in ("np", "math") else owner


def plus(node, step):
    return ast.BinOp(node, ast.Add() if step > 0 else ast.Sub(), ast.Constant(1))


def transposed(node):
    match node:
        case ast.Subscript(slice=ast.Tuple(elts=indices)):
            for k in range(len(indices) - 1):
                yield changed(node, slice=changed(node.slice, elts=swapped(indices, k)))
        case ast.Tuple(elts=[ast.Name(), ast.Name()], ctx=ast.Store()):
            yield changed(node, elts=swapped(node.elts, 0))
        case ast.Attribute(attr="T" | "mT"):
            yield node.value
        case ast.BinOp(op=ast.MatMult()):
            yield changed(node, left=node.right, right=node.left)
        case ast.keyword(arg="axis", value=ast.Constant() | ast.UnaryOp()):
            axis = ast.literal_eval(node.value)
            yield changed(node, value=ast.Constant(axis - 1 if axis else 1))
        case ast.Call(args=[ast.Constant(str(text)), *arrays]) if called(node) == "einsum":
            for pair in re.finditer(r"(?=([a-zA-Z])([a-zA-Z]))", text):
                wrong = "".join(swapped(text, pair.start()))
                yield changed(node, args=[ast.Constant(wrong), *arrays])
        case ast.Call() if called(node) in TRANSPOSING:
            yield operand(node)


def off_by_one(node):
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Slice():
            for end, step in (("lower", 1), ("upper", -1)):
                if isinstance(bound := getattr(node, end), ast.Name | ast.Attribute | ast.Call):
                    yield changed(node, **{end: plus(bound, step)})
        case ast.Call(args=[stop]) if called(node) in ("range", "arange"):
            yield changed(node, args=[plus(stop, -1)])
        case ast.Compare():
            yield from other_comparisons(node, BOUNDARIES)


def other_comparisons(node, table):
    for k, op in enumerate(node.ops):
        if type(op) in table:
            yield changed(node, ops=[*node.ops[:k], table[type(op)](), *node.ops[k + 1 :]])


def dropped(node):
    match node:
        case ast.BinOp():
            yield node.left
            if isinstance(node.op, COMMUTATIVE):
                yield node.right
        case ast.BoolOp():
            for k in range(len(node.values)):
                rest = node.values[:k] + node.values[k + 1 :]
                yield changed(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp():
            yield node.operand
        case ast.Call() if called(node) in NORMALISING:
            yield operand(node)
        case ast.AugAssign() | ast.Assign(targets=[ast.Subscript()]) | ast.Expr(ast.Call()):
            yield ast.Pass()


def other_reduction(node):
    match node:
        case ast.Attribute(attr=name) if name in REDUCTIONS:
            yield from (changed(node, attr=other) for other in REDUCTIONS[name])
        case ast.Call(func=ast.Name(name)) if name in ("max", "min", "sum", "any", "all"):
            yield changed(node, func=changed(node.func, id=REDUCTIONS[name][0]))
        case ast.Call() if called(node) in SUMS_OF_LOGS:
            yield changed(node, func=ast.parse("__import__('numpy').max", mode="eval").body)


def other_arithmetic(node):
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() if type(node.op) in ARITHMETIC:
            yield changed(node, op=ARITHMETIC[type(node.op)]())
        case ast.Compare():
            yield from other_comparisons(node, ARITHMETIC)


OPERATORS = {
    "Transposed": transposed,
    "Off by one": off_by_one,
    "Dropped": dropped,
    "Reduction": other_reduction,
    "Arithmetic": other_arithmetic,
}
