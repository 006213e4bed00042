"""Small image files, with each way to name a colour space or an orientation."""

import base64
import io
import struct
import zlib

import numpy as np
from PIL import Image

TEXELS = np.array(
    [
        [[128, 128, 128], [200, 60, 30], [20, 180, 90], [8, 8, 8]],
        [[60, 90, 220], [255, 255, 255], [250, 200, 10], [40, 30, 20]],
    ],
    np.uint8,
)
ADOBE_RGB = ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446))
P3_CHROMATICITIES = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


def saved(kind, mode="RGB", **options):
    """Each texel is 8 by 8 pixels, so that JPEG keeps it."""
    image = Image.fromarray(TEXELS.repeat(8, 0).repeat(8, 1))
    image = image.quantize() if mode == "P" else image.convert(mode)
    if mode in ("RGBA", "LA"):
        image.putalpha(200)
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=100, subsampling=0, lossless=True, **options)
    return buffer.getvalue()


def png(mode="RGB", icc_profile=None, **chunks):
    data, added = saved("PNG", mode, icc_profile=icc_profile), b""
    for name, body in chunks.items():
        named = name.encode() + body
        added += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    return data[:33] + added + data[33:]


def gamma(value):
    return struct.pack(">I", round(value * 100_000))


def profile(exponent, primaries=None):
    """An ICC profile of a display, grey if it has no primaries."""

    def xyz(values):
        return struct.pack(">3i", *(round(each * 65536) for each in values))

    white, curve = (
        xyz((0.9642, 1, 0.8249)),
        b"curv" + struct.pack(">IIHxx", 0, 1, round(exponent * 256)),
    )
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white} | ({} if primaries else {b"kTRC": curve})
    for channel, values in zip((b"r", b"g", b"b"), primaries or (), strict=False):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + xyz(values), channel + b"TRC": curve}
    table, body, start = b"", b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    space = b"RGB " if primaries else b"GRAY"
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + b"mntr" + space + b"XYZ "
    header = (header.ljust(36, b"\0") + b"acsp").ljust(68, b"\0") + white
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def turned(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return exif


WIDE = profile(2.2, ADOBE_RGB)
IMAGES = {
    "plain.png": png(),
    **{
        f"gamma-{each}.png": png(gAMA=gamma(each))
        for each in (1, 0.45455, 0.44, 0.47, 0.5, 0.25, 0)
    },
    **{f"gamma-{mode}.png": png(mode, gAMA=gamma(1)) for mode in ("L", "LA", "P", "RGBA")},
    "gamma-under-srgb.png": png(gAMA=gamma(1), sRGB=b"\0"),
    "gamma-under-profile.png": png(icc_profile=WIDE, gAMA=gamma(1)),
    "srgb-and-profile.png": png(icc_profile=WIDE, sRGB=b"\0"),
    "primaries.png": png(cHRM=P3_CHROMATICITIES),
    "primaries-and-gamma.png": png(cHRM=P3_CHROMATICITIES, gAMA=gamma(0.45455)),
    "primaries-and-linear.png": png(cHRM=P3_CHROMATICITIES, gAMA=gamma(1)),
    "other-white.png": png(
        cHRM=struct.pack(">2I", 34570, 35850) + P3_CHROMATICITIES[8:], gAMA=gamma(0.5)
    ),
    "no-primaries.png": png(cHRM=bytes(32), gAMA=gamma(1)),
    **{
        f"cicp-{a}-{b}.png": png(cICP=bytes([a, b, 0, 1]))
        for a, b in ((12, 13), (1, 8), (9, 1), (1, 1), (1, 4), (1, 13))
    },
    "cicp-over-profile.png": png(icc_profile=WIDE, cICP=bytes([1, 13, 0, 1])),
    **{f"profile-{mode}.png": png(mode, WIDE) for mode in ("RGB", "RGBA", "P", "L")},
    "grey-profile.png": png("L", profile(1.0)),
    "grey-profile-on-colour.png": png("RGB", profile(1.0)),
    "broken-profile.png": png(icc_profile=b"not a profile" * 20),
    "broken-profile-and-gamma.png": png(icc_profile=b"not a profile" * 20, gAMA=gamma(1)),
    "profile.jpg": saved("JPEG", icc_profile=WIDE),
    "grey-profile.jpg": saved("JPEG", "L", icc_profile=profile(1.0)),
    "cmyk.jpg": saved("JPEG", "CMYK"),
    "profile.webp": saved("WEBP", icc_profile=WIDE),
    **{f"turned-{each}.jpg": saved("JPEG", exif=turned(each)) for each in (2, 3, 6, 7)},
    "turned.png": saved("PNG", exif=turned(6)),
    "turned.webp": saved("WEBP", exif=turned(6)),
}
UPLOAD = """(async () => {
  const image = new Image();
  image.src = "data:application/octet-stream;base64,%s";
  await image.decode();
  const gl = context(2);
  gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, %s ? gl.BROWSER_DEFAULT_WEBGL : gl.NONE);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  const bytes = new Uint8Array(image.width * image.height * 4);
  gl.readPixels(0, 0, image.width, image.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return [image.height, image.width, [...bytes]];
})()"""


def uploaded(browser, data, converts=True):
    """The texels that WebGL gets in Chromium, with the top row first."""
    script = UPLOAD % (base64.b64encode(data).decode(), str(converts).lower())
    height, width, values = browser.evaluate(script)
    return np.array(values).reshape(height, width, 4)
