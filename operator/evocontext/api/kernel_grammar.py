"""Kernel expressions such as `SE + LIN * PER`. They are parsed with `ast`, and never evaluated by Python."""

import ast
from typing import Literal, NamedTuple

BASE_KERNELS = ("SE", "PER", "LIN", "RQ", "M3", "M5")
MAX_BASES = 6
MAX_KERNEL_LENGTH = 200

_FIX = f"write it with {', '.join(BASE_KERNELS)}, +, * and brackets, as in SE + LIN * PER"


class Combination(NamedTuple):
    operator: Literal["+", "*"]
    left: "Expression"
    right: "Expression"


Expression = str | Combination


def parse_kernel(text: str) -> Expression:
    """Raises ValueError."""
    try:
        expression = _expression(ast.parse(text.strip(), mode="eval").body) if len(text) <= MAX_KERNEL_LENGTH else None
    except (SyntaxError, ValueError):
        raise ValueError(f"is not a kernel; {_FIX}") from None
    if expression is None or len(bases(expression)) > MAX_BASES:
        raise ValueError(f"is over the limit of {MAX_BASES} base kernels or {MAX_KERNEL_LENGTH} characters; shorten it")
    return expression


def _expression(node: ast.expr) -> Expression:
    match node:
        case ast.Name(id=name) if name.upper() in BASE_KERNELS:
            return name.upper()
        case ast.BinOp(left, ast.Add() | ast.Mult() as operator, right):
            return Combination("+" if isinstance(operator, ast.Add) else "*", _expression(left), _expression(right))
    raise ValueError


def bases(expression: Expression) -> list[str]:
    return [expression] if isinstance(expression, str) else bases(expression.left) + bases(expression.right)


def with_base(expression: Expression, place: int, base: str) -> Expression:
    """The expression with its base kernel number `place`, counted from the left, replaced."""
    if isinstance(expression, str):
        return base if place == 0 else expression
    left, right = expression.left, expression.right
    return expression._replace(
        left=with_base(left, place, base), right=with_base(right, place - len(bases(left)), base)
    )


def written(expression: Expression) -> str:
    """The same text for expressions that differ only in the order of their terms or factors."""
    if isinstance(expression, str):
        return expression
    operands = _operands(expression, expression.operator)
    texts = [written(o) if isinstance(o, str) or o.operator == "*" else f"({written(o)})" for o in operands]
    return f" {expression.operator} ".join(sorted(texts))


def _operands(expression: Expression, operator: str) -> list[Expression]:
    if isinstance(expression, str) or expression.operator != operator:
        return [expression]
    return _operands(expression.left, operator) + _operands(expression.right, operator)
