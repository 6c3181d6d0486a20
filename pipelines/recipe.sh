# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# What the recipes share: a camera and a sink, which CAMERA and SINK replace, and the plugin in
# build/ if there is one.

read -ra camera <<<"${CAMERA:-v4l2src}"
read -ra sink <<<"${SINK:-autovideosink sync=false}"
GST_PLUGIN_PATH=${GST_PLUGIN_PATH:-$(dirname "${BASH_SOURCE[0]}")/../build/gst/filters}
export GST_PLUGIN_PATH
