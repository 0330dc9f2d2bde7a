"""The colour of each class, in figures and in exported networks."""

# The shades differ in lightness as well as hue, so that colour-blind readers can tell them apart.
COLOURS = {
    "anti": "#c62f1e",
    "neutral": "#2c62d6",
    "pro": "#27ab6e",
    "mixed": "#c3c6cc",
    "unclassified": "#16181d",
}
