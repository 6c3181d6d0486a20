# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# What the recipes share: a camera and a sink, which CAMERA and SINK replace, a decoder for MJPEG
# and H.264 cameras, and the plugin in build/ if there is one.

read -ra camera <<<"${CAMERA:-v4l2src}"
read -ra sink <<<"${SINK:-autovideosink sync=false}"
# Follows the camera. videoconvert acts only on the few formats that the filters do not take, such
# as RGB16. The queue drops frames rather than let the delay grow.
decode=(decodebin ! video/x-raw ! queue leaky=downstream max-size-buffers=2 ! videoconvert)
GST_PLUGIN_PATH=${GST_PLUGIN_PATH:-$(dirname "${BASH_SOURCE[0]}")/../build/gst/filters}
export GST_PLUGIN_PATH
