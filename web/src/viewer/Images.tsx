// The pictures that go into a run, and those that come out.
import { Quiet } from "../common/Text";
import { at, type Report, type Run, type Step, versionsOf } from "./data";
import { NoRun } from "./NoRun";

type Image = Run["images"][number];

export function hasImages(report: Report, step: Step): boolean {
  return versionsOf(report, step).some(({ run }) => run?.images.length);
}

function isAmong(images: Image[], one: Image): boolean {
  return images.some(
    ({ name, isOutput, image }) => name === one.name && isOutput === one.isOutput && image === one.image,
  );
}

export function Images({ report, step }: { report: Report; step: Step }) {
  const [old, version] = [at(report.versions, step.before), at(report.versions, step.after)];
  const [before, after] = [old.run?.images ?? [], version.run?.images ?? []];
  function figure(image: Image, when: string) {
    const { url, caption } = at(report.images, image.image);
    return (
      <figure>
        <img src={url} alt={`The buffer ${image.name}`} />
        <figcaption>
          <code>{image.name}</code> {when}
          <div class="quiet">{caption}</div>
        </figcaption>
      </figure>
    );
  }
  const unchanged = ({ isOutput }: Image) =>
    !isOutput ? "goes in" : old === version ? "comes out" : "comes out, the same before and after";
  return (
    <div class="page images">
      {before.map((image) => figure(image, isAmong(after, image) ? unchanged(image) : "before"))}
      {after.filter((image) => !isAmong(before, image)).map((image) => figure(image, "after"))}
      {!version.run && <NoRun version={version} />}
      {version.run && !hasImages(report, step) && (
        <Quiet text="This run has no pictures. `--in NAME=photo.jpg` gives one to a buffer of `uint8[w, h, channels]`." />
      )}
    </div>
  );
}
