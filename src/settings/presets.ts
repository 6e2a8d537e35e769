/** Devices that need no file. docs/devices.md gives the sources in full. */
import { TYPICAL_SUBMIT_US, type DeviceProfile } from "./profile";

const MIB = 1.048576;

type Figures = Pick<DeviceProfile, "label" | "source" | "readLatencyUs" | "maxMbPerSecond"> & Partial<DeviceProfile>;

function device(figures: Figures): DeviceProfile {
  return {
    estimate: true,
    pageCache: true,
    sequentialLatencyUs: figures.readLatencyUs,
    transferMbPerSecond: figures.maxMbPerSecond,
    parallelism: Infinity,
    maxIops: Infinity,
    maxRequestKb: Infinity,
    submitUs: TYPICAL_SUBMIT_US,
    ...figures,
  };
}

/** A cloud volume's throughput cap is a quota. One request moves faster, at a guessed share of the network's rate. */
function volume(figures: Figures): DeviceProfile {
  return device({ transferMbPerSecond: 500, maxRequestKb: 256, ...figures });
}

/** EBS counts neighbouring requests as one operation. */
function ebs(figures: Figures): DeviceProfile {
  return volume({ maxMergedKb: 256, ...figures });
}

/** A storage service answers for one page at a time, and the kernel caches none of them. */
function service(figures: Omit<Figures, "maxMbPerSecond">): DeviceProfile {
  return device({ pageCache: false, maxRequestKb: 8, maxMbPerSecond: 1250, ...figures });
}

export const DEVICE_PRESETS = {
  nvme: device({
    label: "NVMe",
    source: "Between the NVMe drives of Tomas Vondra's 2025 scan benchmarks, which took 51 to 110 µs for a random page",
    readLatencyUs: 60,
    parallelism: 32,
    maxIops: 400_000,
    maxMbPerSecond: 3500,
    maxRequestKb: 512,
  }),
  "sata-ssd": device({
    label: "SATA SSD",
    source:
      "Samsung 870 EVO's rated caps; latency and parallelism from another drive, in Tomas Vondra's 2025 benchmarks",
    readLatencyUs: 120,
    parallelism: 20,
    maxIops: 98_000,
    maxMbPerSecond: 560,
    maxRequestKb: 1280,
  }),
  hdd: device({
    label: "hard disk",
    source: "Seek, rotation and transfer rate from manuals of 7,200 rpm drives; the gain from queueing is a guess",
    readLatencyUs: 12_400,
    sequentialLatencyUs: 100,
    parallelism: 2,
    maxMbPerSecond: 175,
    maxRequestKb: 1280,
  }),
  "ebs-gp3": ebs({
    label: "EBS gp3",
    source:
      "AWS's included 3,000 IOPS and 125 MiB/s, as on RDS below 400 GiB; latency from one published fio run on EBS",
    readLatencyUs: 650,
    maxIops: 3000,
    maxMbPerSecond: 125 * MIB,
  }),
  "rds-gp3-striped": ebs({
    label: "RDS gp3 from 400 GiB",
    source:
      "RDS stripes gp3 over four volumes from 400 GiB, and includes 12,000 IOPS and 500 MiB/s; latency as for gp3",
    readLatencyUs: 650,
    maxIops: 12_000,
    maxMbPerSecond: 500 * MIB,
  }),
  "ebs-io2": ebs({
    label: "EBS io2",
    source: "A volume with 20,000 IOPS, under AWS's cap of 4,000 MiB/s; AWS gives the latency only as under 500 µs",
    readLatencyUs: 350,
    maxIops: 20_000,
    maxMbPerSecond: 4000 * MIB,
  }),
  "gcp-pd-ssd": volume({
    label: "Google pd-ssd",
    source:
      "Google's baseline of 6,000 IOPS and 240 MiB/s, plus 30 and 0.48 per GiB, at 500 GiB; Google gives the latency only as under 1 ms",
    readLatencyUs: 700,
    maxIops: 6000 + 30 * 500,
    maxMbPerSecond: (240 + 0.48 * 500) * MIB,
  }),
  "gcp-hyperdisk": volume({
    label: "Google Hyperdisk Balanced",
    source: "A volume with 10,000 IOPS and 500 MiB/s; Google gives the latency only as under 1 ms",
    readLatencyUs: 600,
    maxIops: 10_000,
    maxMbPerSecond: 500 * MIB,
  }),
  "azure-premium-v2": volume({
    label: "Azure Premium SSD v2",
    source: "Azure's included 3,000 IOPS and 125 MB/s; Azure gives the latency only as under 1 ms",
    readLatencyUs: 600,
    maxIops: 3000,
    maxMbPerSecond: 125,
  }),
  aurora: service({
    label: "Aurora",
    source: "The median read time reported for 50 clusters; Aurora's own prefetching is not modelled",
    readLatencyUs: 1290,
  }),
  neon: service({
    label: "Neon",
    source: "Neon's pageserver benchmark (218 µs) plus a guessed round trip; index scans prefetch as Neon's do",
    readLatencyUs: 500,
  }),
} as const;
