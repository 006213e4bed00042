"""A moment of a sound file, as Web Audio's AnalyserNode gives it with no smoothing."""

import os

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import InputError
from shadertool.rendering.scene import Sound

_QUIETEST, _LOUDEST = -100, -30  # the analyser's default range, in decibels


def analysed(sound: Sound, time: float) -> NDArray[np.uint8]:
    """One row of bytes, or for `both` the spectrum and then the waveform."""
    samples = _window(sound, time)
    waveform = np.clip(np.floor(128 * (1 + samples)), 0, 255)
    if sound.data == "waveform":
        return waveform[None].astype(np.uint8)
    count = len(samples)
    blackman = np.blackman(count + 1)[:count]
    magnitudes = np.abs(np.fft.rfft(samples * blackman))[: count // 2] / count
    decibels = 20 * np.log10(np.maximum(magnitudes, 1e-30))
    spectrum = np.clip(np.floor(255 / (_LOUDEST - _QUIETEST) * (decibels - _QUIETEST)), 0, 255)
    rows = [spectrum] if sound.data == "spectrum" else [spectrum, waveform[: count // 2]]
    return np.array(rows, np.uint8)


def _window(sound: Sound, time: float) -> NDArray[np.float64]:
    """Mixed down to one channel, with silence before the start and after the end."""
    import soundfile

    if not os.path.isfile(sound.sound or ""):
        raise InputError(f"{sound.sound}: there is no such sound file")
    window = np.zeros(sound.fft_size)
    try:
        with soundfile.SoundFile(sound.sound) as file:
            end = round(time * file.samplerate) if sound.sample is None else sound.sample
            start = end - sound.fft_size
            first, last = max(start, 0), min(end, file.frames)
            if first < last:
                file.seek(first)
                heard = file.read(last - first, always_2d=True).mean(axis=1)
                window[first - start :][: len(heard)] = heard
    except (soundfile.SoundFileError, TypeError) as error:
        raise InputError(f"{sound.sound}: cannot be read as sound: {error}") from None
    return window
