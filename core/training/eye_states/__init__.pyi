from .fit import fit_eye_states

__all__ = ["fit_eye_states"]
