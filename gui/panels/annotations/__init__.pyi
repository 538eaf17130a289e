from .panels import AnnotationPanels

__all__ = ["AnnotationPanels"]
