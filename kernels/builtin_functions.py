# SPDX-License-Identifier: MIT
"""Declares those of OpenCL C 1.2's functions that a source names: see common/runtime/pocl.c.

Functions of halves and doubles, most of those of images, and those that take a pointer for a second
result, are not here, as no kernel uses them.
"""

import re
from collections.abc import Iterator
from itertools import product

WIDTHS = ("", "2", "3", "4", "8", "16")
SIGNED = ("char", "short", "int", "long")
INTEGERS = SIGNED + tuple(f"u{name}" for name in SIGNED)
FLOAT = ("float",)
NUMBERS = INTEGERS + FLOAT
WORDS = ("int", "uint")

# Signatures, the types that they hold for, and names. {T} is the type at any width and {S} its
# scalar. At the same width, {U} and {I} are its unsigned and signed forms, and {W} is twice as big.
ARITHMETIC = (
    ("{U} ({T})", INTEGERS, "abs"),
    ("{U} ({T}, {T})", INTEGERS, "abs_diff"),
    ("{T} ({T})", INTEGERS, "clz popcount"),
    ("{T} ({T}, {T})", INTEGERS, "add_sat hadd mul_hi rhadd rotate sub_sat"),
    ("{T} ({T}, {T}, {T})", INTEGERS, "mad_hi mad_sat"),
    ("{W} ({T}, {U})", tuple(name for name in INTEGERS if "long" not in name), "upsample"),
    ("{T} ({T}, {T})", WORDS, "mul24"),
    ("{T} ({T}, {T}, {T})", WORDS, "mad24"),
    ("int ({T})", SIGNED, "all any"),
    ("{T} ({T}, {T}); {T} ({T}, {S})", NUMBERS, "max min"),
    ("{T} ({T}, {T}, {T}); {T} ({T}, {S}, {S})", NUMBERS, "clamp"),
    ("{T} ({T}, {T}, {T})", NUMBERS, "bitselect"),
    ("{T} ({T}, {T}, {I}); {T} ({T}, {T}, {U})", NUMBERS, "select"),
    (
        "{T} ({T})",
        FLOAT,
        """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees
        erf erfc exp exp10 exp2 expm1 fabs fast_normalize floor log log10 log1p log2 logb native_cos
        native_exp native_exp10 native_exp2 native_log native_log10 native_log2 native_recip
        native_rsqrt native_sin native_sqrt native_tan normalize radians rint round rsqrt sign sin
        sinh sinpi sqrt tan tanh tanpi trunc""",
    ),
    (
        "{T} ({T}, {T})",
        FLOAT,
        """atan2 atan2pi copysign cross fdim fmod hypot maxmag minmag native_divide native_powr
        nextafter pow powr remainder""",
    ),
    ("{T} ({T}, {T}); {T} ({T}, {S})", FLOAT, "fmax fmin"),
    ("{T} ({T}, {T}); {T} ({S}, {T})", FLOAT, "step"),
    ("{T} ({T}, {T}, {T})", FLOAT, "fma mad"),
    ("{T} ({T}, {T}, {T}); {T} ({T}, {T}, {S})", FLOAT, "mix"),
    ("{T} ({T}, {T}, {T}); {T} ({S}, {S}, {T})", FLOAT, "smoothstep"),
    ("{T} ({T}, {I}); {T} ({T}, int)", FLOAT, "ldexp"),
    ("{T} ({T}, {I})", FLOAT, "pown rootn"),
    ("{I} ({T})", FLOAT, "ilogb isfinite isinf isnan isnormal signbit"),
    ("{S} ({T})", FLOAT, "fast_length length"),
    ("{S} ({T}, {T})", FLOAT, "distance dot fast_distance"),
)

# The attributes decide what the compiler may move or drop, so they are those of clang's own header.
ATTRIBUTES = """#define CLP_CONST __attribute__((overloadable, const))
#define CLP_PURE __attribute__((overloadable, pure))
#define CLP_IMPURE __attribute__((overloadable))
"""

Function = tuple[str, str]  # a name, and a signature that lacks only the name


def signed_form(scalar: str) -> str:
    return "int" if scalar == "float" else scalar.removeprefix("u")


def related_types(scalar: str, width: str) -> dict[str, str]:
    signed = signed_form(scalar)
    bigger = scalar.replace(signed, SIGNED[min(SIGNED.index(signed) + 1, len(SIGNED) - 1)])
    vectors = {"T": scalar, "U": f"u{signed}", "I": signed, "W": bigger}
    return {"S": scalar} | {letter: name + width for letter, name in vectors.items()}


def arithmetic() -> Iterator[Function]:
    for signatures, scalars, names in ARITHMETIC:
        for name, form, scalar, width in product(
            names.split(), signatures.split("; "), scalars, WIDTHS
        ):
            yield name, "CLP_CONST " + form.format_map(related_types(scalar, width))


def conversions() -> Iterator[Function]:
    roundings = ("", "_rte", "_rtn", "_rtp", "_rtz")
    for to, source, width, limit, rounding in product(
        NUMBERS, NUMBERS, WIDTHS, ("", "_sat"), roundings
    ):
        yield f"convert_{to}{width}{limit}{rounding}", f"CLP_CONST {to}{width} ({source}{width})"


def shuffles() -> Iterator[Function]:
    for scalar, given, wanted in product(NUMBERS, *[("2", "4", "8", "16")] * 2):
        result, mask = f"CLP_CONST {scalar}{wanted}", f"u{signed_form(scalar)}{wanted}"
        yield "shuffle", f"{result} ({scalar}{given}, {mask})"
        yield "shuffle2", f"{result} ({scalar}{given}, {scalar}{given}, {mask})"


def loads_and_stores() -> Iterator[Function]:
    spaces = ("__global", "__local", "__private", "__constant")
    for scalar, width, space in product(NUMBERS, WIDTHS[1:], spaces):
        pointer = f"{space} {scalar} *"
        yield f"vload{width}", f"CLP_PURE {scalar}{width} (size_t, const {pointer})"
        if space != "__constant":
            yield f"vstore{width}", f"CLP_IMPURE void ({scalar}{width}, size_t, {pointer})"


def atomics() -> Iterator[Function]:
    operands = dict.fromkeys(("add", "and", "max", "min", "or", "sub", "xchg", "xor"), 1)
    operands |= {"inc": 0, "dec": 0, "cmpxchg": 2}
    for (name, count), word, space in product(operands.items(), WORDS, ("__global", "__local")):
        rest = f", {word}" * count
        yield f"atomic_{name}", f"CLP_IMPURE {word} (volatile {space} {word} *{rest})"


def work_items() -> Iterator[Function]:
    for name in ("global_id", "global_size", "group_id", "local_id", "local_size", "num_groups"):
        yield f"get_{name}", "CLP_CONST size_t (uint)"
    yield "get_work_dim", "CLP_CONST uint (void)"
    yield "barrier", "CLP_IMPURE __attribute__((convergent)) void (cl_mem_fence_flags)"
    for name in ("mem_fence", "read_mem_fence", "write_mem_fence"):
        yield name, "CLP_IMPURE void (cl_mem_fence_flags)"


def images() -> Iterator[Function]:
    yield "read_imagef", "CLP_PURE float4 (__read_only image3d_t, sampler_t, float4)"


FAMILIES = (arithmetic, conversions, shuffles, loads_and_stores, atomics, work_items, images)
FUNCTIONS = list(dict.fromkeys(function for family in FAMILIES for function in family()))


def declarations_for(source: str) -> str:
    code = re.sub(r"/\*.*?\*/", "", source, flags=re.DOTALL)
    # The host adds calls of the first two.
    words = {"get_work_dim", "get_local_id", *re.findall(r"\w+", code)}
    # What a macro may paste the rest of a name to.
    stems = tuple(re.findall(r"\b(?:convert_\w*(?= *##|\))|convert_\b|vload\b|vstore\b)", code))
    return ATTRIBUTES + "".join(
        signature.replace(" (", f" {name}(") + ";\n"
        for name, signature in FUNCTIONS
        if name in words or name.startswith(stems)
    )
