/* marbles: the program behind Perfscope's example recording. It ray-traces a short film of bouncing
 * marbles and throws it away. The main thread moves the marbles and sorts them into a tree of
 * boxes, three threads render tiles, and a fifth compresses each finished frame.
 *
 * It is slow on purpose, in two ways that CPU time does not show. One thread lets the marbles
 * settle while the others have nothing to do, and the later frames are rendered under a lock. */
#include "runtime.h"

enum
{
  WIDTH = 384,
  HEIGHT = 256,
  TILE = 32,
  N_TILES = (WIDTH / TILE) * (HEIGHT / TILE),
  N_BYTES = WIDTH * HEIGHT * 3,
  N_FRAMES = 6,
  FIRST_PREVIEWED = 3,
  SETTLING_STEPS = 270,
  STEPS_PER_FRAME = 18,
  N_MARBLES = 900,
  N_RENDERERS = 3,
};

typedef float Vec __attribute__ ((vector_size (16)));

typedef struct
{
  Vec origin, direction;
} Ray;

typedef struct
{
  Vec centre, velocity, colour;
} Marble;

/* A leaf has one marble; any other node has its halves at the next index and at `second`. */
typedef struct
{
  Vec low, high;
  const Marble *marble;
  int second;
} Node;

typedef struct
{
  float distance;
  const Marble *marble; /* NULL for the floor */
} Hit;

static const float RADIUS = 0.3f, FAR = 1e9f;
static const Vec SUN = { 0.48f, 0.8f, -0.36f }, UP = { 0, 1, 0 };

static Marble marbles[N_MARBLES];
static Node nodes[2 * N_MARBLES];
static Vec *frames[N_FRAMES];
static atomic_int next_tile[N_FRAMES], tiles_done[N_FRAMES];
static Mutex preview_lock;
static Counter frames_posed, frames_rendered, frames_encoded, never;
static volatile uint32_t film_checksum = 1;

/* Arithmetic */

INLINED float
dot (Vec a, Vec b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINED Vec
normalize (Vec v)
{
  return v / __builtin_sqrtf (dot (v, v));
}

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

INLINED float
random_unit (uint32_t seed)
{
  seed = (seed ^ (seed >> 15)) * 0x2c1b3c6d;
  seed = (seed ^ (seed >> 12)) * 0x297a2d39;
  return (seed >> 8) / 16777216.f;
}

/* The scene */

CALLED static void
scatter_marbles (void)
{
  for (uint32_t i = 0; i < N_MARBLES; i++)
    {
      marbles[i].centre = (Vec){ random_unit (6 * i) * 24 - 12, 1 + random_unit (6 * i + 1) * 4,
                                 random_unit (6 * i + 2) * 24 };
      marbles[i].colour =
          (Vec){ random_unit (6 * i + 3), random_unit (6 * i + 4), random_unit (6 * i + 5) };
    }
}

INLINED void
collide (Marble *a, Marble *b)
{
  Vec gap = b->centre - a->centre;

  if (dot (gap, gap) < 4 * RADIUS * RADIUS)
    {
      a->velocity -= gap * 0.1f;
      b->velocity += gap * 0.1f;
    }
}

CALLED static void
resolve_collisions (void)
{
  for (int i = 0; i < N_MARBLES; i++)
    for (int j = 0; j < i; j++)
      collide (&marbles[i], &marbles[j]);
}

CALLED static void
simulate (int steps)
{
  for (int step = 0; step < steps; step++)
    {
      for (Marble *marble = marbles; marble < marbles + N_MARBLES; marble++)
        {
          marble->velocity -= UP * 0.02f;
          marble->centre += marble->velocity * 0.002f;
          if (marble->centre[1] < RADIUS)
            marble->velocity[1] = 0.6f * __builtin_fabsf (marble->velocity[1]);
        }
      resolve_collisions ();
    }
}

CALLED static void
sort_along_axis (Marble *first, int count, int axis)
{
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && first[j].centre[axis] < first[j - 1].centre[axis]; j--)
      {
        Marble moved = first[j];

        first[j] = first[j - 1];
        first[j - 1] = moved;
      }
}

/* Recursive on purpose, as trace_ray() is: the example should have recursion to show. Returns the
 * next free index. */
CALLED static int
build_tree (int index, Marble *first, int count, int axis)
{
  Node *node = &nodes[index];
  int end;

  if (count == 1)
    {
      *node = (Node){ first->centre - RADIUS, first->centre + RADIUS, first, 0 };
      return index + 1;
    }

  sort_along_axis (first, count, axis);
  node->marble = NULL;
  node->second = build_tree (index + 1, first, count / 2, 2 - axis);
  end = build_tree (node->second, first + count / 2, count - count / 2, 2 - axis);
  for (int i = 0; i < 3; i++)
    {
      node->low[i] = MIN (node[1].low[i], nodes[node->second].low[i]);
      node->high[i] = MAX (node[1].high[i], nodes[node->second].high[i]);
    }
  return end;
}

CALLED static void
pose_scene (int steps)
{
  simulate (steps);
  build_tree (0, marbles, N_MARBLES, 0);
}

/* Rendering */

INLINED int
intersect_box (const Node *node, Vec origin, Vec inverse, float limit)
{
  Vec a = (node->low - origin) * inverse, b = (node->high - origin) * inverse;
  float enter = 0;

  for (int i = 0; i < 3; i++)
    {
      enter = MAX (enter, MIN (a[i], b[i]));
      limit = MIN (limit, MAX (a[i], b[i]));
    }
  return enter <= limit;
}

INLINED void
intersect_marble (const Marble *marble, const Ray *ray, Hit *hit)
{
  Vec offset = marble->centre - ray->origin;
  float along = dot (offset, ray->direction);
  float inside = along * along - dot (offset, offset) + RADIUS * RADIUS;
  float distance = inside > 0 ? along - __builtin_sqrtf (inside) : FAR;

  if (distance > 0.001f && distance < hit->distance)
    *hit = (Hit){ distance, marble };
}

CALLED static Hit
find_nearest_hit (const Ray *ray, float limit)
{
  Vec inverse = 1 / ray->direction;
  Hit hit = { limit, NULL };
  int pending[32], n_pending = 1;

  pending[0] = 0;
  while (n_pending > 0)
    {
      int index = pending[--n_pending];
      const Node *node = &nodes[index];

      if (node->marble != NULL)
        intersect_marble (node->marble, ray, &hit);
      else if (intersect_box (node, ray->origin, inverse, hit.distance))
        {
          pending[n_pending++] = node->second;
          pending[n_pending++] = index + 1;
        }
    }
  return hit;
}

INLINED float
lattice_value (uint32_t x, uint32_t y)
{
  return random_unit (x * 7919 + y * 104729);
}

INLINED float
smooth_noise (float x, float y)
{
  uint32_t column = x, row = y;
  float u = x - column, v = y - row;
  float near = lattice_value (column, row) * (1 - u) + lattice_value (column + 1, row) * u;
  float far = lattice_value (column, row + 1) * (1 - u) + lattice_value (column + 1, row + 1) * u;

  return near + (far - near) * v * v * (3 - 2 * v);
}

CALLED static float
turbulence (float x, float y, int octaves)
{
  float sum = 0;

  for (int scale = 1; scale < 1 << octaves; scale *= 2)
    sum += smooth_noise (__builtin_fabsf (x) * scale, __builtin_fabsf (y) * scale) / (2 * scale);
  return sum;
}

CALLED static Vec
surface_colour (const Hit *hit, Vec point)
{
  Vec base = hit->marble != NULL ? hit->marble->colour : (Vec){ 0.8f, 0.6f, 0.4f };

  return base * turbulence (point[0] * 3 + point[1], point[2], 12);
}

CALLED static Vec
sky_colour (Vec direction)
{
  return (Vec){ 0.3f, 0.5f, 0.8f } + 0.4f * turbulence (direction[0] * 9, direction[1] * 30, 12);
}

INLINED int
in_shadow (Vec point)
{
  return find_nearest_hit (&(Ray){ point, SUN }, FAR).marble != NULL;
}

INLINED float
ambient_occlusion (Vec point, Vec normal)
{
  static const Vec tilts[] = { { 0.7f, 0, 0.3f }, { -0.5f, 0, 0.6f }, { 0, 0.2f, -0.7f } };
  float open = 0;

  for (int i = 0; i < 3; i++)
    open += find_nearest_hit (&(Ray){ point, normalize (normal + tilts[i]) }, 1.5f).marble == NULL;
  return open / 3;
}

CALLED static float
gather_light (Vec point, Vec normal)
{
  float facing = dot (normal, SUN);

  return (facing > 0 && !in_shadow (point) ? facing : 0) + 0.4f * ambient_occlusion (point, normal);
}

static Vec trace_ray (const Ray *ray, int bounces);

INLINED Vec
reflect (const Ray *ray, Vec point, Vec normal, int bounces)
{
  return trace_ray (&(Ray){ point, ray->direction - 2 * dot (ray->direction, normal) * normal },
                    bounces - 1);
}

INLINED Vec
shade (const Ray *ray, const Hit *hit, int bounces)
{
  Vec point = ray->origin + ray->direction * hit->distance;
  Vec normal = hit->marble != NULL ? (point - hit->marble->centre) / RADIUS : UP;
  Vec colour = surface_colour (hit, point) * gather_light (point, normal);

  if (hit->marble != NULL && bounces > 0)
    colour += 0.4f * reflect (ray, point, normal, bounces);
  return colour;
}

CALLED static Vec
trace_ray (const Ray *ray, int bounces)
{
  Hit hit = find_nearest_hit (ray, ray->direction[1] < -0.01f ? -ray->origin[1] / ray->direction[1]
                                                              : FAR);

  return hit.distance < FAR ? shade (ray, &hit, bounces) : sky_colour (ray->direction);
}

INLINED Vec
sample_pixel (int x, int y)
{
  Vec direction = { (x - WIDTH / 2.f) / WIDTH, (HEIGHT / 3.f - y) / WIDTH, 1 };

  return trace_ray (&(Ray){ { 0, 4, -9 }, normalize (direction) }, 3);
}

CALLED static void
render_tile (Vec *frame, int tile)
{
  int left = tile % (WIDTH / TILE) * TILE, top = tile / (WIDTH / TILE) * TILE;

  for (int y = top; y < top + TILE; y++)
    for (int x = left; x < left + TILE; x++)
      frame[y * WIDTH + x] = sample_pixel (x, y);
}

static void
render_thread (const char *name)
{
  thread_set_name (name);
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      counter_await (&frames_posed, frame + 1);
      for (int tile; (tile = atomic_fetch_add (&next_tile[frame], 1)) < N_TILES;)
        {
          /* So that a preview never shows half a tile. Locking only to copy it would do. */
          if (frame >= FIRST_PREVIEWED)
            mtx_lock (&preview_lock);
          render_tile (frames[frame], tile);
          if (frame >= FIRST_PREVIEWED)
            mtx_unlock (&preview_lock);

          if (atomic_fetch_add (&tiles_done[frame], 1) == N_TILES - 1)
            counter_advance (&frames_rendered);
        }
    }
  counter_await (&never, 1);
}

/* Encoding */

INLINED Vec
blur (const Vec *frame, int x, int y)
{
  Vec sum = { 0 };

  for (int row = MAX (y - 6, 0); row < MIN (y + 7, HEIGHT); row++)
    for (int column = MAX (x - 6, 0); column < MIN (x + 7, WIDTH); column++)
      sum += frame[row * WIDTH + column];
  return sum / 169;
}

INLINED void
tone_map (Vec light, uint8_t *pixel)
{
  for (int i = 0; i < 3; i++)
    pixel[i] = 63 * __builtin_sqrtf (light[i] / (1 + light[i]));
}

CALLED static void
develop (const Vec *frame, uint8_t *pixels)
{
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    tone_map (frame[i] + 0.2f * blur (frame, i % WIDTH, i / WIDTH), &pixels[3 * i]);
}

INLINED int
match_length (const uint8_t *a, const uint8_t *b, int limit)
{
  int length = 0;

  while (length < limit && a[length] == b[length])
    length++;
  return length;
}

/* The distance back to the longest earlier copy of what follows @at. */
CALLED static int
find_longest_match (const uint8_t *bytes, int at, int *length)
{
  int best = 0;

  *length = 1;
  for (int distance = 1; distance <= MIN (at, 100); distance++)
    {
      int found = match_length (bytes + at, bytes + at - distance, MIN (N_BYTES - at, 255));

      if (found > *length)
        {
          *length = found;
          best = distance;
        }
    }
  return best;
}

CALLED static int
compress (const uint8_t *bytes, uint8_t *out)
{
  int size = 0;

  for (int at = 0, length; at < N_BYTES; at += length)
    {
      int distance = find_longest_match (bytes, at, &length);

      out[size++] = distance;
      out[size++] = distance > 0 ? length : bytes[at];
    }
  return size;
}

CALLED static uint32_t
checksum (const uint8_t *bytes, int size)
{
  uint32_t crc = ~0u;

  for (int bit = 0; bit < 8 * size; bit++)
    crc = (crc >> 1) ^ ((crc ^ (bytes[bit / 8] >> bit % 8)) & 1) * 0xedb88320;
  return ~crc;
}

CALLED static void
encode_frame (const Vec *frame)
{
  uint8_t *pixels = pages_allocate (3 * N_BYTES), *packet = pixels + N_BYTES;

  develop (frame, pixels);
  film_checksum ^= checksum (packet, compress (pixels, packet));
  pages_release (pixels, 3 * N_BYTES);
}

static void
encoder_thread (const char *name)
{
  thread_set_name (name);
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      counter_await (&frames_rendered, frame + 1);
      encode_frame (frames[frame]);
      counter_advance (&frames_encoded);
    }
  counter_await (&never, 1);
}

int
main (void)
{
  static const char *const names[N_RENDERERS] = { "render-1", "render-2", "render-3" };

  for (int i = 0; i < N_RENDERERS; i++)
    thread_start (render_thread, names[i]);
  thread_start (encoder_thread, "encoder");

  scatter_marbles ();
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      pose_scene (frame == 0 ? SETTLING_STEPS : STEPS_PER_FRAME);
      frames[frame] = pages_allocate (WIDTH * HEIGHT * sizeof (Vec));
      counter_advance (&frames_posed);
      counter_await (&frames_rendered, frame + 1);
    }

  counter_await (&frames_encoded, N_FRAMES);
  return 0;
}
