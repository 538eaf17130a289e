from .fit import fit_eye_net

__all__ = ["fit_eye_net"]
