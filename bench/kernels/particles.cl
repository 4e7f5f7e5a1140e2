// An array of structs of float3, and geometric functions.
typedef struct {
  float3 position;
  float3 velocity;
} Particle;

kernel void advance(global const Particle* before, global Particle* after, constant float3* attractors, int count,
                    float timeStep) {
  Particle particle = before[get_global_id(0)];
  for (int i = 0; i < count; i++) {
    float3 toward = attractors[i] - particle.position;
    float distance = length(toward) + 0.1f;
    particle.velocity += toward * (timeStep / (distance * distance * distance));
  }
  particle.position += timeStep * particle.velocity;
  after[get_global_id(0)] = particle;
}
