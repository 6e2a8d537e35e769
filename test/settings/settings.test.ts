import { expect, test } from "vitest";
import {
  DEFAULT_SETTINGS,
  SETTING_NAMES,
  SettingError,
  isSetting,
  showSetting,
  withSetting,
} from "../../src/settings/settings";

test.each([
  ["shared_buffers", "1GB", 131072, "1GB"],
  ["shared_buffers", "1000", 1000, "8000kB"],
  ["shared_buffers", "1.5 GB", 196608, "1536MB"],
  ["work_mem", "65536B", 64, "64kB"],
  ["work_mem", "1e3", 1000, "1000kB"],
  ["io_combine_limit", "256kB", 32, "256kB"],
  ["io_workers", " 4.5 ", 4, "4"],
  ["io_max_concurrency", "-1", -1, "-1"],
  ["min_parallel_table_scan_size", "0", 0, "0"],
  ["random_page_cost", "1.1", 1.1, "1.1"],
  ["io_method", "IO_URING", "io_uring", "io_uring"],
  ["debug_io_direct", "wal, DATA", ["data", "wal"], "data,wal"],
  ["enable_seqscan", "of", false, "off"],
  ["enable_seqscan", "N", false, "off"],
  ["enable_seqscan", "0", false, "off"],
  ["enable_seqscan", "tr", true, "on"],
  ["scanlens.cache", "Warm", "warm", "warm"],
  ["scanlens.cache", "7%", 0.07, "7%"],
  ["scanlens.device", "EBS-gp3", "ebs-gp3", "ebs-gp3"],
  ["scanlens.device", "Disks/Mine.json", "Disks/Mine.json", "Disks/Mine.json"],
  ["scanlens.read_latency", "77us", 77, "77us"],
  ["scanlens.read_latency", "1.2ms", 1200, "1200us"],
  ["scanlens.read_latency", "0.5", 0.5, "0.5us"],
] as const)("%s = %j", (name, text, value, shown) => {
  const settings = withSetting(DEFAULT_SETTINGS, name.toUpperCase(), text);
  expect([settings[name], showSetting(settings, name)]).toEqual([value, shown]);
});

test.each([
  ["effective_io_concurrency", "1001", "an integer from 0 to 1000"],
  ["effective_io_concurrency", "16MB", "an integer from 0 to 1000"],
  ["effective_io_concurrency", "", "an integer from 0 to 1000"],
  ["io_max_concurrency", "0", "other than 0"],
  ["work_mem", "4mb", "units are B, kB, MB, GB and TB"],
  ["work_mem", "63", "from 64kB to"],
  ["work_mem", "1toString", "from 64kB to"],
  ["random_page_cost", "-1", "a number of at least 0"],
  ["random_page_cost", "1e999", "a number of at least 0"],
  ["enable_sort", "o", "on or off"],
  ["enable_sort", "", "on or off"],
  ["io_method", "posix", "sync, worker or io_uring"],
  ["debug_io_direct", "on", "a list of data, wal or wal_init"],
  ["scanlens.cache", "30", "a percentage from 0% to 100%"],
  ["scanlens.cache", "101%", "a percentage from 0% to 100%"],
  ["scanlens.server", "12", "must be 14, 15, 16, 17, 18, 19"],
  ["scanlens.device", "", "a preset"],
])("%s = %j is refused", (name, text, valid) => {
  const set = () => withSetting(DEFAULT_SETTINGS, name, text);
  expect(set).toThrow(SettingError);
  expect(set).toThrow(`invalid value "${text}" for ${name}`);
  expect(set).toThrow(valid);
});

test.each([
  ["efective_io_concurency", '; did you mean "effective_io_concurrency"?'],
  ["device", '; did you mean "scanlens.device"?'],
  ["cach", '; did you mean "scanlens.cache"?'],
  ["jit", ""],
  ["constructor", ""],
])("the unknown name %s", (name, hint) => {
  expect(isSetting(name)).toBe(false);
  expect(() => withSetting(DEFAULT_SETTINGS, name, "1")).toThrow(new SettingError(`unknown setting "${name}"${hint}`));
});

test.each(SETTING_NAMES)("the default of %s reads back as it is shown", (name) => {
  expect(withSetting(DEFAULT_SETTINGS, name, showSetting(DEFAULT_SETTINGS, name))).toEqual(DEFAULT_SETTINGS);
});
