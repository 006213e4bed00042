"""A moment of a sound file, as Web Audio's AnalyserNode gives it with no smoothing."""

import math
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import InputError
from shadertool.rendering.scene import Sound

_QUIETEST, _LOUDEST = -100, -30  # the analyser's default range, in decibels
_TAPS = 32  # on each side of a sample that is worked out by resampling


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
    """The samples before that moment, at the rate of the audio context."""
    import soundfile

    if not os.path.isfile(sound.sound or ""):
        raise InputError(f"{sound.sound}: there is no such sound file")
    try:
        with soundfile.SoundFile(sound.sound) as file:
            rate = sound.sample_rate
            step = file.samplerate / rate
            end = round(time * rate) if sound.sample is None else round(sound.sample / step)
            if step == 1:
                return _samples(file, end - sound.fft_size, end)
            return _resampled(file, (end - sound.fft_size) * step, step, sound.fft_size)
    except (soundfile.SoundFileError, TypeError) as error:
        raise InputError(f"{sound.sound}: cannot be read as sound: {error}") from None


def _samples(file: Any, start: int, end: int) -> NDArray[np.float64]:
    """Mixed down to one channel, with silence before the start and after the end."""
    samples = np.zeros(end - start)
    first, last = max(start, 0), min(end, file.frames)
    if first < last:
        file.seek(first)
        heard = file.read(last - first, always_2d=True).mean(axis=1)
        samples[first - start :][: len(heard)] = heard
    return samples


def _resampled(file: Any, start: float, step: float, count: int) -> NDArray[np.float64]:
    """Resamples by a windowed sinc, which also takes out what is too high for the new rate."""
    stretch = max(step, 1)
    reach = math.ceil(_TAPS * stretch)
    places = start % 1 + reach + step * np.arange(count)
    first = math.floor(start) - reach
    samples = _samples(file, first, first + math.ceil(places[-1]) + reach + 1)
    result = np.zeros(count)
    for offset in range(1 - reach, reach + 1):
        near = places.astype(int) + offset
        distance = near - places
        turn = np.pi * distance / reach
        blackman = 0.42 + 0.5 * np.cos(turn) + 0.08 * np.cos(2 * turn)
        result += samples[near] * np.sinc(distance / stretch) * blackman / stretch
    return result
