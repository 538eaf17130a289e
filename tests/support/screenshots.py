"""Read what the window has drawn, at any scale factor of the screen."""


def to_logical_image(pixmap):
    """Return a pixmap's image in widget coordinates, with no colours blended."""
    image, ratio = pixmap.toImage(), pixmap.devicePixelRatio()
    image.setDevicePixelRatio(1)
    return image.scaled(image.size() / ratio)
