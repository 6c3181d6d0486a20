/* SPDX-License-Identifier: MIT */
#include "common/ops/geometry/calibration.h"

#include <clprim/error.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/ops/geometry/document.h"

/* Keys, in lower case and with nothing but letters and digits. A stereo rig's have a side. */
#define SIDE "(left|right|l|r)?"
#define OF_ANY_CAMERA(names) "^" SIDE "(" names ")" SIDE "[0-9]?$"
#define MATRIX_KEYS                                                                                \
  "(?!^rmat)" /* a rotation */ OF_ANY_CAMERA(                                                      \
      "(cam|camera|intrinsic|cameraintrinsic|calibration)?(matrix|mat|mtx)|k|m|"                   \
      "(camera)?intrinsics?")
#define DISTORTION_KEYS                                                                            \
  OF_ANY_CAMERA("(dist|distortion)?(coefficients?|coeff?s?)|dist|d|distortion(parameters|params)"  \
                "?")
#define MODEL_KEYS "^((distortion|camera|lens)?model|(distortion|camera)type)$"
#define DISTORTION_MODEL_KEY "^distortionmodel$"
#define FISHEYE_KEYS "^(is|use)?fisheye(model)?$"
#define WIDTH_KEYS "^(image|img|frame)?width$"
#define HEIGHT_KEYS "^(image|img|frame)?height$"

typedef struct {
  const char *both, *width, *height;
} SizeKeys;

/* Those that name the picture come first, since a plain size may be the chessboard's. */
static const SizeKeys size_keys[] = {
    {"^((image|img|frame|camera)(size|resolution|dim)|resolution)$", "^(image|img|frame)width$",
     "^(image|img|frame)height$"},
    {"^(dim|size)$", WIDTH_KEYS, HEIGHT_KEYS},
};

#define FISHEYE_MODELS "^((cv2?|opencv)?fisheye|equidistant|equi|kannalabrandt8?|kb4)$"
#define PINHOLE_MODELS                                                                             \
  "^(pinhole|plumbbob|rationalpolynomial|radtan|radialtangential|(full)?opencv|brownconrady|)$"
#define OTHER_MODELS "^(omni(directional)?|mei|e?ucm|ds|doublesphere|fov|ocam|scaramuzza)$"

#define PLAIN_NUMBERS                                                                              \
  "Write plain numbers, as NumPy's tolist() gives them, or cv::FileStorage without base64."

#define FEWEST_COEFFICIENTS 4
#define SHORTEST_FOCAL_LENGTH 4 /* pixels. Less is a share of the picture, or millimetres */
#define SHAPE_TOLERANCE 2       /* pixels, since sizes get rounded to even numbers */

typedef struct {
  const ClpEntry *entry; /* NULL if there is none */
  guint count;
  double at[CLP_MOST_WORDS];
} Numbers;

G_GNUC_PRINTF(3, 4)
static gboolean fail(const ClpEntry *entry, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (entry)
    g_set_error(error, CLP_ERROR, CLP_ERROR_PARSE, "%s on line %u %s", entry->name, entry->line,
                cause);
  else
    g_set_error_literal(error, CLP_ERROR, CLP_ERROR_PARSE, cause);
  return FALSE;
}

static gboolean matches(const GRegex *names, const char *name) {
  char plain[48];
  gsize length = 0;
  for (; *name && length < sizeof plain - 1; name++)
    if (g_ascii_isalnum(*name))
      plain[length++] = g_ascii_tolower(*name);
  plain[length] = '\0';
  return g_regex_match(names, plain, 0, NULL);
}

static GRegex *compile(const char *pattern) {
  return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static const ClpEntry *entry_of(const GNode *node) {
  return node->data;
}

/* The nearest child of `node` or of one of its ancestors with such a name, or NULL. */
static const GNode *find_near(const GNode *node, const char *pattern) {
  g_autoptr(GRegex) names = compile(pattern);
  for (; node; node = node->parent)
    for (const GNode *child = node->children; child; child = child->next)
      if (matches(names, entry_of(child)->name))
        return child;
  return NULL;
}

/* OpenCV and ROS keep a matrix's numbers in its `data`. */
static const GPtrArray *words_of(const GNode *node) {
  for (const GNode *child = node->children; child; child = child->next)
    if (g_str_equal(entry_of(child)->name, "data"))
      return entry_of(child)->words;
  return entry_of(node)->words;
}

static gboolean read_numbers(const GNode *node, Numbers *numbers, GError **error) {
  const GPtrArray *words = words_of(node);
  *numbers = (Numbers){.entry = entry_of(node), .count = words->len};
  for (guint i = 0; i < words->len; i++) {
    char *word = words->pdata[i], *end;
    numbers->at[i] = g_ascii_strtod(word, &end);
    if (*end || !isfinite((float)numbers->at[i])) {
      g_autofree char *start = g_utf8_substring(word, 0, MIN(g_utf8_strlen(word, -1), 24));
      return fail(numbers->entry, error, "has \"%s\", which is no finite number. " PLAIN_NUMBERS,
                  start);
    }
  }
  return TRUE;
}

static gboolean are_equal(const Numbers *a, const Numbers *b) {
  gboolean equal = a->count == b->count;
  for (guint i = 0; equal && i < a->count; i++)
    equal = a->at[i] == b->at[i];
  return equal;
}

/* Looks for the one list with such a name, at any depth. A single word is something else, such as
 * the coefficient k1. */
static gboolean find_list(const GNode *parent, const GRegex *names, const GNode **found,
                          Numbers *numbers, GError **error) {
  for (const GNode *node = parent->children; node; node = node->next) {
    Numbers other;
    if (words_of(node)->len < 2 || !matches(names, entry_of(node)->name)) {
      if (!find_list(node, names, found, numbers, error))
        return FALSE;
    } else if (!read_numbers(node, *found ? &other : numbers, error)) {
      return FALSE;
    } else if (!*found) {
      *found = node;
    } else if (!are_equal(&other, numbers)) {
      return fail(NULL, error,
                  "it holds two cameras: %s on line %u and %s on line %u. Keep one in a file.",
                  numbers->entry->name, numbers->entry->line, other.entry->name, other.entry->line);
    }
  }
  return TRUE;
}

static gboolean read_matrix(const GNode *root, const GNode **node, ClpLens *lens, GError **error) {
  g_autoptr(GRegex) names = compile(MATRIX_KEYS);
  Numbers numbers;
  if (!find_list(root, names, node, &numbers, error))
    return FALSE;
  if (!*node) {
    fail(NULL, error,
         "it has no camera matrix: nine numbers named camera_matrix, cameraMatrix, K or "
         "mtx. " PLAIN_NUMBERS);
    return FALSE;
  }
  const double *at = numbers.at;
  gboolean is_kalibr = numbers.count == 4 && g_str_equal(numbers.entry->name, "intrinsics");
  if (numbers.count != 9 && !is_kalibr)
    return fail(numbers.entry, error, "has %u%s numbers, and a camera matrix has 9.", numbers.count,
                numbers.count == CLP_MOST_WORDS ? " or more" : "");
  ClpHomography matrix =
      is_kalibr ? clp_homography_scaling(at[0], at[1], at[2], at[3]) : clp_homography_of(at);
  memcpy(lens->matrix, matrix.m, sizeof lens->matrix);
  const char *fault = clp_camera_matrix_fault(lens->matrix);
  if (!fault && MIN(lens->matrix[0], lens->matrix[4]) < SHORTEST_FOCAL_LENGTH)
    fault = "has a focal length that is too short to be in pixels";
  return !fault ||
         fail(numbers.entry, error, "%s. Correct it, or calibrate the camera again.", fault);
}

static gboolean read_distortion(const GNode *root, ClpLens *lens, GError **error) {
  g_autoptr(GRegex) names = compile(DISTORTION_KEYS);
  const GNode *node = NULL;
  Numbers numbers;
  if (!find_list(root, names, &node, &numbers, error))
    return FALSE;
  if (!node)
    return fail(NULL, error,
                "it has no distortion coefficients. Give 4 to 14 plain numbers as "
                "distortion_coefficients, distCoeffs, dist_coeff, D or dist.");
  if (numbers.count < FEWEST_COEFFICIENTS || numbers.count > CLP_LENS_COEFFICIENTS)
    return fail(numbers.entry, error, "has %u%s numbers. Give 4 to 14, in OpenCV's order.",
                numbers.count, numbers.count == CLP_MOST_WORDS ? " or more" : "");
  memcpy(lens->distortion, numbers.at, numbers.count * sizeof(double));
  return !lens->fisheye || !clp_lens_exceeds_fisheye(lens) ||
         fail(numbers.entry, error, "has %u numbers, and a fisheye has 4. Correct the model.",
              numbers.count);
}

static char *text_of(const GNode *node) {
  const GPtrArray *words = entry_of(node)->words;
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < words->len; i++)
    g_string_append(text, words->pdata[i]);
  return g_string_free(text, FALSE);
}

/* Kalibr names two models, as "pinhole" and "equidistant" together are a fisheye. A plain `model`
 * may also be the camera's make, so `distortion_model` has the last word. */
static gboolean read_model(const GNode *camera, ClpLens *lens, GError **error) {
  g_autoptr(GRegex) keys = compile(MODEL_KEYS);
  g_autoptr(GRegex) fisheye = compile(FISHEYE_MODELS);
  g_autoptr(GRegex) pinhole = compile(PINHOLE_MODELS);
  g_autoptr(GRegex) other = compile(OTHER_MODELS);
  g_autoptr(GRegex) surely_of_lens = compile(DISTORTION_MODEL_KEY);
  g_autoptr(GRegex) yes = compile("^(1|true|yes)$");
  gboolean is_kalibr = find_near(camera, "^distortioncoeffs$") && find_near(camera, "^intrinsics$");
  for (const GNode *level = camera; level; level = level->parent) {
    for (const GNode *node = level->children; node; node = node->next) {
      const ClpEntry *entry = entry_of(node);
      g_autofree char *model = matches(keys, entry->name) ? text_of(node) : NULL;
      if (model && matches(fisheye, model))
        lens->fisheye = TRUE;
      else if (model && !matches(pinhole, model) &&
               (is_kalibr || matches(other, model) || matches(surely_of_lens, entry->name)))
        return fail(entry, error,
                    "is a model that cannot be undone here. Calibrate with plumb_bob, "
                    "rational_polynomial or equidistant (fisheye).");
    }
  }
  const GNode *flag = find_near(camera, FISHEYE_KEYS);
  g_autofree char *answer = flag ? text_of(flag) : NULL;
  lens->fisheye |= answer && matches(yes, answer);
  const GNode *named = find_near(camera, DISTORTION_MODEL_KEY);
  g_autofree char *name = named ? text_of(named) : NULL;
  if (name && *name)
    lens->fisheye = matches(fisheye, name);
  return TRUE;
}

static gboolean read_lengths(const GNode *node, guint count, guint *lengths, GError **error) {
  Numbers numbers;
  if (!read_numbers(node, &numbers, error))
    return FALSE;
  gboolean ok = numbers.count == count;
  for (guint i = 0; ok && i < count; i++) {
    ok =
        numbers.at[i] >= 1 && numbers.at[i] <= G_MAXUINT16 && numbers.at[i] == floor(numbers.at[i]);
    lengths[i] = ok ? (guint)numbers.at[i] : 0;
  }
  return ok || fail(numbers.entry, error, "is no size in pixels. Give the calibrated pictures'.");
}

static gboolean read_size(const GNode *camera, const SizeKeys *keys, ClpCalibration *calibration,
                          GError **error) {
  const GNode *both = find_near(camera, keys->both);
  const GNode *width = find_near(camera, keys->width), *height = find_near(camera, keys->height);
  if (both && both->children && words_of(both)->len == 0) {
    width = find_near(both, WIDTH_KEYS);
    height = find_near(both, HEIGHT_KEYS);
  }
  guint lengths[2] = {0, 0};
  gboolean ok = TRUE;
  if (width && height)
    ok = read_lengths(width, 1, &lengths[0], error) && read_lengths(height, 1, &lengths[1], error);
  else if (both && words_of(both)->len > 1)
    ok = read_lengths(both, 2, lengths, error);
  calibration->width = lengths[0];
  calibration->height = lengths[1];
  /* Such keys may also count a chessboard's squares. */
  if (ok && lengths[0] > 0 && calibration->lens.matrix[2] > 4.0 * lengths[0])
    return fail(entry_of(width && height ? width : both), error,
                "is far too small to be the picture's. Give that as image_width and image_height, "
                "and remove this.");
  return ok;
}

ClpCalibration *clp_calibration_parse(const char *name, const char *bytes, gsize size,
                                      GError **error) {
  ClpCalibration *calibration = g_new0(ClpCalibration, 1);
  calibration->name = g_strdup(name);
  GNode *root = clp_document_parse(bytes, size, error);
  const GNode *matrix = NULL;
  if (!root || !read_matrix(root, &matrix, &calibration->lens, error) ||
      !read_model(matrix->parent, &calibration->lens, error) ||
      !read_distortion(root, &calibration->lens, error) ||
      !read_size(matrix->parent, &size_keys[0], calibration, error) ||
      (calibration->width == 0 && !read_size(matrix->parent, &size_keys[1], calibration, error))) {
    g_prefix_error(error, "%s: ", name);
    g_clear_pointer(&calibration, clp_calibration_free);
  }
  g_clear_pointer(&root, clp_document_free);
  return calibration;
}

/* Why the file is not worth reading, or NULL. A pipe or a device might never end. */
static const char *objection(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return g_strerror(errno);
  if (!S_ISREG(status.st_mode))
    return "it is no regular file; name a YAML, JSON or XML file";
  return status.st_size > CLP_LARGEST_CALIBRATION
             ? "it is over the limit of 4 MiB; keep only the matrix, coefficients and size"
             : NULL;
}

ClpCalibration *clp_calibration_load(const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  g_autofree char *bytes = NULL;
  g_autoptr(GError) problem = NULL;
  gsize size;
  const char *cause = objection(path);
  if (!cause && g_file_get_contents(path, &bytes, &size, &problem))
    return clp_calibration_parse(name, bytes, size, error);
  g_set_error(error, CLP_ERROR, CLP_ERROR_FILE, "cannot read %s: %s", name,
              cause ? cause : problem->message);
  return NULL;
}

void clp_calibration_free(ClpCalibration *calibration) {
  g_free(calibration->name);
  g_free(calibration);
}

gboolean clp_calibration_scale(const ClpCalibration *calibration, ClpPictureShape picture,
                               ClpLens *lens, GError **error) {
  *lens = calibration->lens;
  if (calibration->width == 0)
    return TRUE;
  double across = (double)picture.width / calibration->width;
  double down = (double)picture.height / calibration->height;
  double fitting = calibration->width * down;
  if (fabs(fitting - picture.width) > SHAPE_TOLERANCE &&
      fabs(fitting / picture.pixel_aspect - picture.width) > SHAPE_TOLERANCE)
    return fail(NULL, error,
                "%s was made at %ux%u, which has another aspect ratio than the video's %ux%u. %s",
                calibration->name, calibration->width, calibration->height, picture.width,
                picture.height,
                calibration->width * picture.width == calibration->height * picture.height
                    ? "Give the file's width before its height, or put clwarp before any turn."
                    : "Calibrate in this mode of the camera, or put clwarp before any crop.");
  /* It is the pictures' edges that meet, half a pixel before the first centres. */
  ClpHomography scaled =
      clp_homography_then(clp_homography_of(lens->matrix),
                          clp_homography_scaling(across, down, (across - 1) / 2, (down - 1) / 2));
  memcpy(lens->matrix, scaled.m, sizeof lens->matrix);
  return TRUE;
}
