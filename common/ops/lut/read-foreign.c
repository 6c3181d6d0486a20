/* SPDX-License-Identifier: MIT */
/* Files that people take for LUTs and that no reader takes: what each is, and what to do. */
#include "common/ops/lut/read.h"

#define BAKE "convert it with OpenColorIO: ociobakelut --lut FILE --format resolve_cube out.cube"
#define RENDER(filter)                                                                             \
  "convert it with FFmpeg: ffmpeg -f lavfi -i haldclutsrc=8 -vf " filter "=FILE -frames:v 1 "      \
  "out.png"
#define TO_PNG "if it shows a table, convert it to PNG: ffmpeg -i FILE out.png"
#define EXPORT "convert it by exporting it as .cube from the program that made it"
#define APPLY                                                                                      \
  "convert it by applying it to a neutral HaldCLUT PNG in that program; this makes one: ffmpeg "   \
  "-f lavfi -i haldclutsrc=8 -frames:v 1 neutral.png"
#define UNPACK "unpack it, and name a LUT file from it"

/* A file's first character, after any byte-order mark. */
#define START "\\A(?:\\xEF\\xBB\\xBF|\\xFF\\xFE|\\xFE\\xFF)?\\s*"
#define MARKUP START "<(?s:.*)"

typedef struct {
  const char *pattern, *name, *cure;
} Kind;

/* The first match counts. */
static const Kind containers[] = {
    {MARKUP "ProcessList", "a Common LUT Format (.clf) or Color Transform Format (.ctf) file",
     BAKE},
    {MARKUP "(?<=<)Color(?:Correction|Decision)", "an ASC CDL (.cc, .ccc, .cdl)", BAKE},
    {MARKUP "(?<=<)look\\b", "an Iridas or SpeedGrade look (.look)", BAKE},
    {MARKUP "(?:xmpmeta|xpacket)", "a Lightroom or Camera Raw preset (.xmp)", APPLY},
    {MARKUP "(?:(?<=<)|DOCTYPE )html", "a web page", "download the LUT file itself"},
    {START "<[?!]?[-a-z]", "an XML file", EXPORT},
    {START "\\{\\\\rtf", "a rich text file (.rtf)", "save it as plain text"},
    {"^[ \\t]*+(?:__DEVICE__|DEFINE_(?:CUBE_LUT|LUT|UI_PARAMS))", "a Resolve program (.dctl)",
     EXPORT},
    {"\\APK\\x03\\x04", "a ZIP archive", UNPACK},
};

static const Kind others[] = {
    {"\\A\\xFF\\xD8\\xFF", "a JPEG picture", TO_PNG},
    {"\\A(?:II[*+]\\x00|MM\\x00[*+])", "a TIFF picture", TO_PNG},
    {"\\ABM(?s:.{4})\\x00{4}", "a BMP picture", TO_PNG},
    {"\\AGIF8[79]a", "a GIF picture", TO_PNG},
    {"\\ARIFF(?s:.{4})WEBP", "a WebP picture", TO_PNG},
    {"\\A\\x76\\x2F\\x31\\x01", "an OpenEXR picture", TO_PNG},
    {"\\A(?:SDPX|XPDS)", "a DPX picture", TO_PNG},
    {"\\ADDS \\x7C\\x00", "a DDS texture", TO_PNG},
    {"\\A8BPS\\x00", "a Photoshop picture (.psd)", TO_PNG},
    {"\\AP[2356]\\s+(?:#.*+\\s++)*\\d+\\s+\\d+\\s", "a Netpbm picture (.ppm, .pgm)", TO_PNG},
    {"\\A(?s:.{36})acsp", "an ICC profile (.icc, .icm)", BAKE},
    {"\\A\\x00[\\x01\\x04]\\x00[\\x01-\\x13](?:\\x00\\x00)?\\x00[\\x01-\\x13]\\x00",
     "a Photoshop curves file (.acv)", RENDER("curves=psfile")},
    {"\\A3DLT", "a madVR table (.3dlut)", EXPORT},
    {"\\A(?:\\x1F\\x8B|Rar!\\x1A|7z\\xBC\\xAF|\\xFD7zXZ)", "a compressed file", UNPACK},
    {"\\A\\x00\\x05\\x16\\x07", "macOS's metadata for another file",
     "name the file without the leading ._"},
    {START "version \\S+git-lfs", "a Git LFS pointer", "fetch the file with git lfs pull"},
    {START "ocio_profile_version", "an OpenColorIO configuration",
     "convert one of its transforms to .cube with ociobakelut"},
    {"^Format\\s+any\\s+Type\\s", "a Houdini LUT (.lut)", BAKE},
    {"^channel\\s+3d\\s", "a Pandora LUT (.mga, .m3d)", BAKE},
    {"^#\\s*Truelight Cube", "a Truelight cube (.cub)", BAKE},
    {"^grid_size\\s+\\d", "a Nuke vector field (.vf)", BAKE},
    {"^LUT:\\s*[134]\\s+\\d+", "a Discreet 1D LUT (.lut)", BAKE},
    {"^(?:LUT1[026]\\s+0\\s|3DLUTMatrix)", "a Lustre or Flame LUT (.lut)", EXPORT},
    {"^3DLUTSIZE\\s", "a DaVinci table (.dat)", RENDER("lut3d")},
    {START "(?:(?:[-+.\\de]+[ \\t]+){3}[-+.\\de]+\\s+){2}(?:[-+.\\de]+[ \\t]+){3}[-+.\\de]+\\s*\\z",
     "an Imageworks matrix (.spimtx)", BAKE},
    {START "(?:(?:\\d+, ?){3}(?:\\d+, ?\\d+, ?)?\\d+\\s+){2}", "a DaVinci 1D LUT (.ilut, .olut)",
     EXPORT},
    {START "(?:\\d+[ \\t]*[\\r\\n]\\s*){16}", "a list of levels, such as a Discreet 1D LUT (.lut)",
     BAKE},
    {START "(?:Index\\s+Red\\s+Green\\s+Blue|GIMP Palette)", "a palette (.lut, .gpl)",
     "for false colour, use clcolormap"},
    {START "# GIMP '?(?:curves|levels)", "a GIMP preset", APPLY},
    {START "s = \\{", "a Lightroom preset (.lrtemplate)", APPLY},
};

static gboolean refuse(const ClpLutFile *file, const Kind *kinds, gsize count, GError **error) {
  for (const Kind *kind = kinds; kind < kinds + count; kind++) {
    g_autofree char *found = clp_lut_file_search(file, kind->pattern);
    if (found) {
      clp_lut_file_fail(file, 0, error, "this is %s, which is not read; %s", kind->name,
                        kind->cure);
      return TRUE;
    }
  }
  return FALSE;
}

gboolean clp_lut_refuse_container(const ClpLutFile *file, GError **error) {
  return refuse(file, containers, G_N_ELEMENTS(containers), error);
}

gboolean clp_lut_refuse_foreign(const ClpLutFile *file, GError **error) {
  return refuse(file, others, G_N_ELEMENTS(others), error);
}
