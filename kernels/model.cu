// Eq. 1-6 around the scatter, for a batch. blockIdx.z is the image, and each has its own water.

// One channel of a water: a row of `reals` and a row of `wholes` in tables.Packed.
struct Reals {
    float beta, alpha, gamma, veil, light, u, speck_gain;
};
struct Wholes {
    unsigned speck_below, salt_below, paper, speck_radius, seed_low, seed_high;
};

// 2^-halvings.
__device__ inline float decay(float halvings) {
    const float bounded = lesser(halvings, DARK), whole = floorf(bounded);
    return bounded < DARK ? scaled(DECAY_POLYNOMIAL(bounded - whole), -(int)whole) : 0.0f;
}

__device__ inline float range_of(float depth) {
    return depth < __uint_as_float(0x7f800000) ? greater(depth, 0.0f) : SKY;
}

// One channel of one pixel, before any light moves sideways.
struct Pixel {
    float t, haze, unscattered, scattered;

    __device__ Pixel(Byte code, float z, const Reals& water, bool paper, const float* decode) {
        const float lit = decode[256 * paper + code] * water.light, k = decay(z * water.alpha);
        t = decay(z * water.beta);
        const float seen = lit * t, veil = (1.0f - t) * water.veil;
        haze = seen + veil;
        unscattered = fmaf(seen, paper ? 1.0f - k : k, veil);
        scattered = paper ? lit * k : seen * (1.0f - k);
    }
};

__device__ inline Byte encoded(float light, bool paper, const Byte* encode) {
    const int step = (int)fmaf(lesser(greater(light, 0.0f), 1.0f), (float)STEPS, 0.5f);
    return encode[(STEPS + 1) * paper + step];
}

// The light to scatter and its place among the nodes, as three planes for each image.
extern "C" __global__ void attenuate(const Byte* clean, const float* depth, const Reals* reals,
                                     const Wholes* wholes, const float* decode, int area,
                                     float max_sigma, float* light, float* place) {
    const int n = blockIdx.x * THREADS + threadIdx.x;
    if (n >= area) return;
    const Offset at = (Offset)blockIdx.z * area + n;
    const float z = range_of(depth[at]);
    for (int c = 0; c < 3; c++) {
        const Offset plane = 3 * blockIdx.z + c;
        const Reals water = reals[plane];
        const Pixel pixel(clean[3 * at + c], z, water, wholes[plane].paper, decode);
        light[plane * area + n] = pixel.scattered;
        place[plane * area + n] = coordinate(z * water.gamma, max_sigma);
    }
}

// MurmurHash3's 32-bit finaliser.
__device__ inline unsigned mix(unsigned h) {
    h = (h ^ h >> 16) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u;
    return h ^ h >> 16;
}

__device__ inline int mirrored(int index, int size) {
    if (index >= 0 && index < size) return index;
    index %= 2 * size;
    if (index < 0) index += 2 * size;
    return min(index, 2 * size - 1 - index);
}

// Add the blurred specks around a tile to a thread's run of pixels down from (row, column).
// The block lists the specks in reach, in no fixed order, which integer sums do not mind.
__device__ void gather_specks(const Wholes* water, const int* taps, int widest, int height,
                              int width, int row, int column, int (&sum)[3][RUN]) {
    constexpr int ROOM = 8 * THREADS;
    __shared__ unsigned count, hashes[ROOM], spots[ROOM];
    const unsigned below = max(max(water[0].speck_below, water[1].speck_below), water[2].speck_below);
    const int reach = max(max(water[0].speck_radius, water[1].speck_radius), water[2].speck_radius);
    const int side = TILE + 2 * reach;
    const int top = blockIdx.y * TILE - reach, left = blockIdx.x * TILE - reach;

    for (int first = 0; below && first < side * side; first += ROOM) {
        if (threadIdx.x == 0) count = 0;
        __syncthreads();
        for (int n = first + threadIdx.x; n < min(first + ROOM, side * side); n += THREADS) {
            const int y = n / side, x = n % side;
            const unsigned down = mix(mix(mirrored(top + y, height) + 0x9E3779B9u) ^ water->seed_low);
            const unsigned hash = mix(down + mix(mix(mirrored(left + x, width)) ^ water->seed_high));
            if (hash >> 8 < below) {
                const unsigned slot = atomicAdd(&count, 1u);
                hashes[slot] = hash, spots[slot] = y << 16 | x;
            }
        }
        __syncthreads();
        for (unsigned n = 0; n < count; n++) {
            const int dy = (int)(spots[n] >> 16) - reach - row;
            const int dx = (int)(spots[n] & 0xffff) - reach - column;
            if (abs(dx) > reach || dy < -reach || dy - (RUN - 1) > reach) continue;
            const int sign = (hashes[n] & 255) < water->salt_below ? 1 : -1;
#pragma unroll
            for (int c = 0; c < 3; c++) {
                if (hashes[n] >> 8 >= water[c].speck_below) continue;
                const int* centre = taps + c * (2 * widest + 1) + widest;
#pragma unroll
                for (int i = 0; i < RUN; i++)
                    if (abs(dy - i) <= reach) sum[c][i] += sign * centre[dx] * centre[dy - i];
            }
        }
        __syncthreads();
    }
}

// The haze and the full image, from the scattered light in `glow`.
extern "C" __global__ void __launch_bounds__(THREADS)
    combine(const Byte* clean, const float* depth, const Reals* reals, const Wholes* wholes,
            const int* taps, int widest, const float* decode, const Byte* encode, int height,
            int width, const float* glow, Byte* haze, Byte* truth) {
    const int row = threadIdx.x / TILE * RUN, column = threadIdx.x % TILE;
    const Offset first_plane = 3 * blockIdx.z, area = (Offset)height * width;
    int specks[3][RUN] = {};
    gather_specks(wholes + first_plane, taps + first_plane * (2 * widest + 1), widest, height, width,
                  row, column, specks);

#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const int y = blockIdx.y * TILE + row + i, x = blockIdx.x * TILE + column;
        if (!inside(y, x, height, width)) continue;
        const Offset at = blockIdx.z * area + y * width + x;
        const float z = range_of(depth[at]);
#pragma unroll
        for (int c = 0; c < 3; c++) {
            const Reals water = reals[first_plane + c];
            const bool paper = wholes[first_plane + c].paper;
            const Pixel pixel(clean[3 * at + c], z, water, paper, decode);
            const float spread = glow[(first_plane + c) * area + y * width + x];
            const float light = (pixel.unscattered + (paper ? spread * pixel.t : spread)) * water.u;
            haze[3 * at + c] = encoded(pixel.haze, paper, encode);
            truth[3 * at + c] =
                encoded(fmaf((float)specks[c][i], water.speck_gain, light), paper, encode);
        }
    }
}
