/* SPDX-License-Identifier: MIT */
#include "calls.h"

/* Room for a result that is smaller when read than on the device. */
#define LEAST_OUTPUT 256

struct Contender {
  Job job;
  const Recipe *recipe;
  cl_mem src[MAX_FRAMES];
  Operands on; /* one `dst` serves all frames, as for the peers */
};

static bool prepare(Contender *self) {
  const Job *job = &self->job;
  g_auto(GStrv) words = g_strsplit(job->recipe, ",", 2);
  self->on.number = words[1] ? g_ascii_strtod(words[1], NULL) : 0;
  for (self->recipe = bench_recipes; g_strcmp0(self->recipe->name, words[0]); self->recipe++)
    if (!self->recipe->name)
      return bench_fail("no such call");
  for (int i = 0; i < job->n_frames; i++)
    if (!(self->src[i] = bench_buffer(job->in.size, job->frames + i * job->in.size)))
      return false;
  self->on.dst = bench_buffer(MAX(job->out.size, LEAST_OUTPUT), NULL);
  if (self->on.dst && self->recipe->prepare)
    self->on.state = self->recipe->prepare(job);
  return self->on.dst && (self->on.state || !self->recipe->prepare);
}

Contender *bench_open(const Job *job) {
  if (!bench_context())
    return NULL;
  Contender *self = g_new0(Contender, 1);
  self->job = *job;
  self->on = (Operands){.job = &self->job, .context = bench_context()};
  if (!prepare(self))
    g_clear_pointer(&self, bench_close);
  return self;
}

bool bench_run(Contender *self, int first, int count) {
  for (int call = first; call < first + count; call++) {
    self->on.src = self->src[call % self->job.n_frames];
    if (!self->recipe->call(&self->on))
      return false;
  }
  return bench_check(clFinish(clp_context_get_queue(self->on.context)), "clFinish") &&
         (!self->recipe->wait || self->recipe->wait(&self->on));
}

bool bench_output(Contender *self, int index, uint8_t *out) {
  if (!bench_run(self, index, 1))
    return false;
  if (self->recipe->read)
    return self->recipe->read(&self->on, out);
  return clp_read(self->on.context, self->on.dst, 0, self->job.out.size, out, bench_failure());
}

void bench_close(Contender *self) {
  if (self->on.state)
    self->recipe->free(self->on.state);
  bench_release(self->src, MAX_FRAMES);
  bench_release(&self->on.dst, 1);
  g_free(self);
}
