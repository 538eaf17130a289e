"""Split a column's name from its unit, and recognise measures of speed and of the eyes."""

import re

KMH_PER_UNIT = {"km/h": 1.0, "m/s": 3.6, "mph": 1.609344, "kn": 1.852}
PLAIN_UNITS = "rad", "rad/s", "bpm", "rpm", "km", "m", "cm", "mm", "ms", "Nm", "Hz"
SPELLINGS = {
    "km/h": "km/h kmh kph kmph km_h km_per_h km/hr km_hr kmhr",
    "m/s²": "m/s² m/s2 m/s^2 mps2 m_s2",
    "m/s": "m/s mps m_s m_per_s m/sec meters/second metres/second",
    "mph": "mph mi/h",
    "kn": "kn kt kts knots",
    "°/s": "°/s deg/s deg_s dps",
    "°": "° deg degree degrees",
    "°C": "°c degc",
    "%": "% pct percent",
    **{unit: unit.lower() for unit in PLAIN_UNITS},
}
ABOUT_EYES = re.compile(r"eye|\blids?\b|blink|\bear\b|apert|pupil|au45|eog", re.IGNORECASE)
_UNITS = {spelling: unit for unit, spellings in SPELLINGS.items() for spelling in spellings.split()}
_BRACKETED = re.compile(r"(.+?)[\s_]*[\[(]([^\[\]()]*[^\[\]()\d][^\[\]()]*)[\])]")
_SUFFIXED = re.compile(
    rf"(.+?)(?:[\s_.,-]+|(?<=[a-z])(?=[A-Z]))(?:in[\s_])?((?i:{'|'.join(map(re.escape, _UNITS))}))"
)
_SPEED = re.compile(r"speed|spd|velocity|^vel\b|^v$|geschwindigkeit|vitesse|hastighet|velocidad")
_HARMLESS = re.compile(r"geschwindigkeit|[uo]lated")
"""Parts of words that only happen to hold "wind" or "lat"."""
_OTHER_SPEED = re.compile(
    r"limit|engine|motor|wind|fan|wiper|lat|vert|rel|lead|target|set|cruise|steer|yaw|max|min"
    r"|accura|angul|lid|gaze|valid|qual"
)


def normalise_unit(text: str) -> str:
    """Return the usual spelling of a unit, or the text itself if it is not known."""
    text = text.strip().strip("[]()")
    return _UNITS.get(text.lower().replace(" ", ""), text)


def split_unit(name: str) -> tuple[str, str]:
    """Return the label and the unit of a name such as "Speed (km/h)" or "speed_kmh"."""
    name = name.strip()
    if name.lower() in _UNITS:
        return name, normalise_unit(name)
    match = _BRACKETED.fullmatch(name) or _SUFFIXED.fullmatch(name)
    label, unit = match.groups() if match else (name, "")
    return label.replace("_", " ").strip() or name, normalise_unit(unit)


def rank_as_speed(label: str, unit: str) -> int:
    """Return how well a signal's name and unit fit the vehicle's speed. 0 is not at all."""
    label = label.lower()
    if _OTHER_SPEED.search(_HARMLESS.sub(" ", label)) or (unit and unit not in KMH_PER_UNIT):
        return 0
    if not _SPEED.search(label):
        return 2 if normalise_unit(label) in KMH_PER_UNIT else 0
    return (3 if "wheel" in label else 4) if unit else 1
