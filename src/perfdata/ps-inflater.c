#include "ps-inflater.h"
#include "ps-zstd.h"

#include <pthread.h>

#define PIECE_SIZE (128 * 1024) /* a damaged block takes the rest of its piece with it */
#define N_PIECES 16
#define N_INPUTS 16

/* Waking a thread takes as long as a good part of a piece, so it is done for several at once. */
#define WAKE_AT (N_PIECES / 2)

typedef struct
{
  guint64 record_offset;
  PsSegment segment;
  guint8 bytes[G_MAXUINT16];
} Input;

typedef struct
{
  PsInflated inflated;
  guint8 bytes[PIECE_SIZE];
} Piece;

struct _PsInflater
{
  /* The producer's */
  ZSTD_DCtx *zstd;
  ZSTD_inBuffer in; /* `src` is NULL between segments */
  gboolean streaming, failed;

  /* The consumer's */
  pthread_t thread;
  gboolean threaded;
  gboolean holding; /* the piece after those that are released */
  guint n_ended;    /* inputs */

  /* Counts into the two rings */
  pthread_mutex_t lock;
  pthread_cond_t can_make, can_take;
  guint n_fed, n_used;
  guint n_made, n_released;
  gboolean stopping;

  Input *inputs;
  Piece *pieces;
};

static gboolean
starts_with_magic (const Input *input)
{
  PsCursor start = ps_cursor (input->bytes, input->segment.size, G_BYTE_ORDER == G_BIG_ENDIAN);

  return ps_cursor_u32 (&start) == ZSTD_MAGICNUMBER;
}

static void
fill_piece (PsInflater *self, const Input *input, Piece *piece)
{
  PsInflated *inflated = &piece->inflated;
  ZSTD_outBuffer out = { piece->bytes, PIECE_SIZE, 0 };

  *inflated = (PsInflated){ piece->bytes, 0, input->record_offset, input->segment };
  if (self->in.src == NULL)
    {
      inflated->ends_segment = self->failed && !starts_with_magic (input);
      if (inflated->ends_segment)
        return;

      if (!self->streaming)
        ZSTD_DCtx_reset (self->zstd, ZSTD_reset_session_only);
      inflated->begins_stream = !self->streaming;
      inflated->begins_segment = TRUE;
      self->in = (ZSTD_inBuffer){ input->bytes, input->segment.size, 0 };
    }

  self->failed = ZSTD_isError (ps_zstd_decompress (self->zstd, &out, &self->in));
  self->streaming = !self->failed;
  inflated->failed = self->failed;
  inflated->size = self->failed ? 0 : out.pos;
  inflated->ends_segment = self->failed || (self->in.pos == self->in.size && out.pos < out.size);
  if (inflated->ends_segment)
    self->in.src = NULL;
}

/* The lock is held, but not while it works. */
static void
make_piece (PsInflater *self)
{
  const Input *input = &self->inputs[self->threaded ? self->n_used % N_INPUTS : 0];
  Piece *piece = &self->pieces[self->threaded ? self->n_made % N_PIECES : 0];

  pthread_mutex_unlock (&self->lock);
  fill_piece (self, input, piece);
  pthread_mutex_lock (&self->lock);

  self->n_used += piece->inflated.ends_segment;
  self->n_made++;
}

static void *
produce (void *data)
{
  PsInflater *self = data;

  pthread_mutex_lock (&self->lock);
  while (!self->stopping)
    {
      if (self->n_used == self->n_fed || self->n_made - self->n_released == N_PIECES)
        {
          pthread_cond_wait (&self->can_make, &self->lock);
          continue;
        }

      make_piece (self);
      if (self->n_made - self->n_released >= WAKE_AT || self->n_used == self->n_fed)
        pthread_cond_signal (&self->can_take);
    }
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

PsInflater *
ps_inflater_new (gboolean threaded)
{
  PsInflater *self = g_new0 (PsInflater, 1);

  self->zstd = ps_zstd_new ();
  self->inputs = g_new (Input, threaded ? N_INPUTS : 1);
  self->pieces = g_new (Piece, threaded ? N_PIECES : 1);
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->can_make, NULL);
  pthread_cond_init (&self->can_take, NULL);

  pthread_mutex_lock (&self->lock);
  self->threaded = threaded && pthread_create (&self->thread, NULL, produce, self) == 0;
  pthread_mutex_unlock (&self->lock);
  return self;
}

void
ps_inflater_free (PsInflater *self)
{
  pthread_mutex_lock (&self->lock);
  self->stopping = TRUE;
  pthread_cond_signal (&self->can_make);
  pthread_mutex_unlock (&self->lock);
  if (self->threaded)
    pthread_join (self->thread, NULL);

  pthread_cond_destroy (&self->can_take);
  pthread_cond_destroy (&self->can_make);
  pthread_mutex_destroy (&self->lock);
  g_free (self->pieces);
  g_free (self->inputs);
  ZSTD_freeDCtx (self->zstd);
  g_free (self);
}

void
ps_inflater_feed (PsInflater *self, guint64 record_offset, PsSegment segment, const guint8 *bytes)
{
  Input *input = &self->inputs[self->threaded ? self->n_fed % N_INPUTS : 0];

  g_assert (segment.size <= sizeof input->bytes);
  input->record_offset = record_offset;
  input->segment = segment;
  memcpy (input->bytes, bytes, segment.size);

  pthread_mutex_lock (&self->lock);
  self->n_fed++;
  if (self->n_made - self->n_released < N_PIECES)
    pthread_cond_signal (&self->can_make);
  pthread_mutex_unlock (&self->lock);
}

const PsInflated *
ps_inflater_take (PsInflater *self, gboolean all)
{
  guint n_waiting = self->n_fed - self->n_ended;
  const PsInflated *inflated;

  if (n_waiting == 0 || (!all && self->threaded && n_waiting < N_INPUTS))
    return NULL;

  pthread_mutex_lock (&self->lock);
  self->n_released += self->holding;
  self->holding = TRUE;
  if (!self->threaded)
    make_piece (self);
  else if (self->n_made - self->n_released <= WAKE_AT)
    pthread_cond_signal (&self->can_make);

  while (self->n_made == self->n_released)
    pthread_cond_wait (&self->can_take, &self->lock);
  inflated = &self->pieces[self->threaded ? self->n_released % N_PIECES : 0].inflated;
  pthread_mutex_unlock (&self->lock);

  self->n_ended += inflated->ends_segment;
  return inflated;
}
